//! The names that a listing gives to numbers in debug info.

/// The names of one DWARF enumeration, which share a prefix.
#[derive(Clone, Copy)]
pub(crate) struct Names {
    pub(crate) prefix: &'static str,
    /// Sorted by number.
    entries: &'static [(u32, &'static str)],
}

impl Names {
    /// The name of `number`, without the prefix.
    pub(crate) fn suffix(self, number: u64) -> Option<&'static str> {
        let position = self.entries.binary_search_by_key(&number, |entry| entry.0.into()).ok()?;
        Some(self.entries[position].1)
    }

    /// The number of a full name, such as `DW_TAG_member`.
    pub(crate) fn number(self, name: &[u8]) -> Option<u64> {
        let suffix = name.strip_prefix(self.prefix.as_bytes())?;
        self.entries.iter().find(|entry| entry.1.as_bytes() == suffix).map(|entry| entry.0.into())
    }
}

/// Splits `flags` into the names in [`FLAGS`], without their prefix, and the bits that have none.
pub(crate) fn split_flags(flags: u64) -> (impl Iterator<Item = &'static str>, u64) {
    // The two lowest bits are one field, the accessibility.
    let parts = std::iter::once(flags & 3).chain((2..15).map(move |bit| flags & 1 << bit));
    (parts.filter_map(|part| FLAGS.suffix(part)), flags & !0x7fff)
}

#[rustfmt::skip]
pub(crate) const FLAGS: Names = Names { prefix: "DIFlag", entries: &[
    (0x1, "Private"), (0x2, "Protected"), (0x3, "Public"), (0x4, "FwdDecl"), (0x8, "AppleBlock"),
    (0x10, "BlockByrefStruct"), (0x20, "Virtual"), (0x40, "Artificial"), (0x80, "Explicit"),
    (0x100, "Prototyped"), (0x200, "ObjcClassComplete"), (0x400, "ObjectPointer"),
    (0x800, "Vector"), (0x1000, "StaticMember"), (0x2000, "LValueReference"),
    (0x4000, "RValueReference"),
] };

#[rustfmt::skip]
pub(crate) const TAGS: Names = Names { prefix: "DW_TAG_", entries: &[
    (0x1, "array_type"), (0x2, "class_type"), (0x3, "entry_point"), (0x4, "enumeration_type"),
    (0x5, "formal_parameter"), (0x8, "imported_declaration"), (0xa, "label"),
    (0xb, "lexical_block"), (0xd, "member"), (0xf, "pointer_type"), (0x10, "reference_type"),
    (0x11, "compile_unit"), (0x12, "string_type"), (0x13, "structure_type"),
    (0x15, "subroutine_type"), (0x16, "typedef"), (0x17, "union_type"),
    (0x18, "unspecified_parameters"), (0x19, "variant"), (0x1a, "common_block"),
    (0x1b, "common_inclusion"), (0x1c, "inheritance"), (0x1d, "inlined_subroutine"),
    (0x1e, "module"), (0x1f, "ptr_to_member_type"), (0x20, "set_type"), (0x21, "subrange_type"),
    (0x22, "with_stmt"), (0x23, "access_declaration"), (0x24, "base_type"), (0x25, "catch_block"),
    (0x26, "const_type"), (0x27, "constant"), (0x28, "enumerator"), (0x29, "file_type"),
    (0x2a, "friend"), (0x2b, "namelist"), (0x2c, "namelist_item"), (0x2d, "packed_type"),
    (0x2e, "subprogram"), (0x2f, "template_type_parameter"), (0x30, "template_value_parameter"),
    (0x31, "thrown_type"), (0x32, "try_block"), (0x33, "variant_part"), (0x34, "variable"),
    (0x35, "volatile_type"), (0x36, "dwarf_procedure"), (0x37, "restrict_type"),
    (0x38, "interface_type"), (0x39, "namespace"), (0x3a, "imported_module"),
    (0x3b, "unspecified_type"), (0x3c, "partial_unit"), (0x3d, "imported_unit"),
    (0x3f, "condition"), (0x40, "shared_type"), (0x41, "type_unit"),
    (0x42, "rvalue_reference_type"), (0x43, "template_alias"), (0x44, "coarray_type"),
    (0x45, "generic_subrange"), (0x46, "dynamic_type"), (0x100, "auto_variable"),
    (0x101, "arg_variable"), (0x4081, "MIPS_loop"), (0x4101, "format_label"),
    (0x4102, "function_template"), (0x4103, "class_template"),
    (0x4106, "GNU_template_template_param"), (0x4107, "GNU_template_parameter_pack"),
    (0x4108, "GNU_formal_parameter_pack"), (0x4200, "APPLE_property"),
] };

#[rustfmt::skip]
pub(crate) const ENCODINGS: Names = Names { prefix: "DW_ATE_", entries: &[
    (0x1, "address"), (0x2, "boolean"), (0x3, "complex_float"), (0x4, "float"), (0x5, "signed"),
    (0x6, "signed_char"), (0x7, "unsigned"), (0x8, "unsigned_char"), (0x9, "imaginary_float"),
    (0xa, "packed_decimal"), (0xb, "numeric_string"), (0xc, "edited"), (0xd, "signed_fixed"),
    (0xe, "unsigned_fixed"), (0xf, "decimal_float"), (0x10, "UTF"),
] };

#[rustfmt::skip]
pub(crate) const LANGUAGES: Names = Names { prefix: "DW_LANG_", entries: &[
    (0x1, "C89"), (0x2, "C"), (0x3, "Ada83"), (0x4, "C_plus_plus"), (0x5, "Cobol74"),
    (0x6, "Cobol85"), (0x7, "Fortran77"), (0x8, "Fortran90"), (0x9, "Pascal83"), (0xa, "Modula2"),
    (0xb, "Java"), (0xc, "C99"), (0xd, "Ada95"), (0xe, "Fortran95"), (0xf, "PLI"), (0x10, "ObjC"),
    (0x11, "ObjC_plus_plus"), (0x12, "UPC"), (0x13, "D"), (0x14, "Python"), (0x15, "OpenCL"),
    (0x16, "Go"), (0x17, "Modula3"), (0x18, "Haskell"), (0x19, "C_plus_plus_03"),
    (0x1a, "C_plus_plus_11"), (0x1b, "OCaml"), (0x1c, "Rust"), (0x1d, "C11"), (0x1e, "Swift"),
    (0x1f, "Julia"), (0x20, "Dylan"), (0x21, "C_plus_plus_14"), (0x22, "Fortran03"),
    (0x23, "Fortran08"), (0x8001, "Mips_Assembler"),
] };

#[rustfmt::skip]
pub(crate) const VIRTUALITIES: Names = Names { prefix: "DW_VIRTUALITY_", entries: &[
    (0x0, "none"), (0x1, "virtual"), (0x2, "pure_virtual"),
] };

#[rustfmt::skip]
pub(crate) const OPERATIONS: Names = Names { prefix: "DW_OP_", entries: &[
    (0x3, "addr"), (0x6, "deref"), (0x8, "const1u"), (0x9, "const1s"), (0xa, "const2u"),
    (0xb, "const2s"), (0xc, "const4u"), (0xd, "const4s"), (0xe, "const8u"), (0xf, "const8s"),
    (0x10, "constu"), (0x11, "consts"), (0x12, "dup"), (0x13, "drop"), (0x14, "over"),
    (0x15, "pick"), (0x16, "swap"), (0x17, "rot"), (0x18, "xderef"), (0x19, "abs"), (0x1a, "and"),
    (0x1b, "div"), (0x1c, "minus"), (0x1d, "mod"), (0x1e, "mul"), (0x1f, "neg"), (0x20, "not"),
    (0x21, "or"), (0x22, "plus"), (0x23, "plus_uconst"), (0x24, "shl"), (0x25, "shr"),
    (0x26, "shra"), (0x27, "xor"), (0x28, "bra"), (0x29, "eq"), (0x2a, "ge"), (0x2b, "gt"),
    (0x2c, "le"), (0x2d, "lt"), (0x2e, "ne"), (0x2f, "skip"), (0x30, "lit0"), (0x31, "lit1"),
    (0x32, "lit2"), (0x33, "lit3"), (0x34, "lit4"), (0x35, "lit5"), (0x36, "lit6"), (0x37, "lit7"),
    (0x38, "lit8"), (0x39, "lit9"), (0x3a, "lit10"), (0x3b, "lit11"), (0x3c, "lit12"),
    (0x3d, "lit13"), (0x3e, "lit14"), (0x3f, "lit15"), (0x40, "lit16"), (0x41, "lit17"),
    (0x42, "lit18"), (0x43, "lit19"), (0x44, "lit20"), (0x45, "lit21"), (0x46, "lit22"),
    (0x47, "lit23"), (0x48, "lit24"), (0x49, "lit25"), (0x4a, "lit26"), (0x4b, "lit27"),
    (0x4c, "lit28"), (0x4d, "lit29"), (0x4e, "lit30"), (0x4f, "lit31"), (0x50, "reg0"),
    (0x51, "reg1"), (0x52, "reg2"), (0x53, "reg3"), (0x54, "reg4"), (0x55, "reg5"), (0x56, "reg6"),
    (0x57, "reg7"), (0x58, "reg8"), (0x59, "reg9"), (0x5a, "reg10"), (0x5b, "reg11"),
    (0x5c, "reg12"), (0x5d, "reg13"), (0x5e, "reg14"), (0x5f, "reg15"), (0x60, "reg16"),
    (0x61, "reg17"), (0x62, "reg18"), (0x63, "reg19"), (0x64, "reg20"), (0x65, "reg21"),
    (0x66, "reg22"), (0x67, "reg23"), (0x68, "reg24"), (0x69, "reg25"), (0x6a, "reg26"),
    (0x6b, "reg27"), (0x6c, "reg28"), (0x6d, "reg29"), (0x6e, "reg30"), (0x6f, "reg31"),
    (0x70, "breg0"), (0x71, "breg1"), (0x72, "breg2"), (0x73, "breg3"), (0x74, "breg4"),
    (0x75, "breg5"), (0x76, "breg6"), (0x77, "breg7"), (0x78, "breg8"), (0x79, "breg9"),
    (0x7a, "breg10"), (0x7b, "breg11"), (0x7c, "breg12"), (0x7d, "breg13"), (0x7e, "breg14"),
    (0x7f, "breg15"), (0x80, "breg16"), (0x81, "breg17"), (0x82, "breg18"), (0x83, "breg19"),
    (0x84, "breg20"), (0x85, "breg21"), (0x86, "breg22"), (0x87, "breg23"), (0x88, "breg24"),
    (0x89, "breg25"), (0x8a, "breg26"), (0x8b, "breg27"), (0x8c, "breg28"), (0x8d, "breg29"),
    (0x8e, "breg30"), (0x8f, "breg31"), (0x90, "regx"), (0x91, "fbreg"), (0x92, "bregx"),
    (0x93, "piece"), (0x94, "deref_size"), (0x95, "xderef_size"), (0x96, "nop"),
    (0x97, "push_object_address"), (0x98, "call2"), (0x99, "call4"), (0x9a, "call_ref"),
    (0x9b, "form_tls_address"), (0x9c, "call_frame_cfa"), (0x9d, "bit_piece"),
    (0x9e, "implicit_value"), (0x9f, "stack_value"), (0xe0, "GNU_push_tls_address"),
    (0xfb, "GNU_addr_index"), (0xfc, "GNU_const_index"),
] };

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_maps_back_to_its_number() {
        for names in [FLAGS, TAGS, ENCODINGS, LANGUAGES, VIRTUALITIES, OPERATIONS] {
            for &(number, _) in names.entries {
                let name = format!("{}{}", names.prefix, names.suffix(number.into()).unwrap());
                assert_eq!(names.number(name.as_bytes()), Some(number.into()));
            }
        }
    }
}
