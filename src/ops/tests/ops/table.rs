use dxil_base::{ShaderKind, ShaderModel};
use dxil_ir::{Module, Target, Type, TypeId};
use dxil_ops::{Error, FunctionName, Intrinsic, Mismatch, Op, OpInfo, OverloadSet};

fn vector(module: &mut Module, element: TypeId, len: u32) -> TypeId {
    module.add_type(Type::Vector { element, len }).unwrap()
}

fn samples(module: &mut Module, set: OverloadSet) -> Vec<TypeId> {
    let user = module.struct_by_name("struct.S").unwrap_or_else(|| module.add_struct("struct.S"));
    let mut types: Vec<_> = set.scalars().collect();
    types.extend(set.vector_elements().map(|element| vector(module, element, 5)));
    types.extend(set.has_objects().then_some(user));
    types.extend(set.has_struct_pointers().then(|| module.pointer_type(user, 0).unwrap()));
    types
}

#[test]
fn every_number_is_an_operation_or_reserved() {
    let experimental = OpInfo::all().iter().filter(|info| info.op().is_experimental()).count();
    assert_eq!((OpInfo::all().len() - experimental, experimental), (280, 34));
    for op in (0..312).chain(1 << 31..(1 << 31) + 35).map(Op::from_raw) {
        assert_ne!(op.info().is_some(), op.is_reserved(), "{op}");
        assert_eq!(Op::from_name(op.name().unwrap()), op.info().map(OpInfo::op));
    }
    for raw in [312, 512, 1 << 30, (1 << 31) + 35, u32::MAX] {
        assert_eq!(Op::from_raw(raw).to_string(), raw.to_string());
    }
}

#[test]
fn every_overload_is_declared_as_it_is_checked() {
    for layout in [Target::MIN_PRECISION_LAYOUT, Target::NATIVE_16_BIT_LAYOUT] {
        let mut module = Module::new();
        module.target_mut().data_layout = layout.into();
        for info in OpInfo::all() {
            let sets: Vec<_> =
                info.overloads().iter().map(|&set| samples(&mut module, set)).collect();
            for pick in 0..sets.iter().map(Vec::len).max().unwrap_or(1) {
                let overloads: Vec<_> = sets.iter().map(|set| set[pick % set.len()]).collect();
                let function = info.op().declare(&mut module, &overloads).unwrap();
                let checked = info.check_declaration(&module, function);
                assert_eq!(checked.as_deref(), Ok(&overloads[..]), "{}", info.name());
                let name = FunctionName::parse(module.name(function)).unwrap();
                assert!(name.ops().any(|other| other.op() == info.op()));
            }
        }
    }
}

#[test]
fn each_kind_of_mismatch_is_told_apart() {
    let mut module = Module::new();
    let sin = Op::SIN.info().unwrap();
    let mut check = |name: &str, result, value| {
        let ty = module.function_type(result, &[TypeId::I32, value]).unwrap();
        let function = module.add_function(name, ty).unwrap();
        sin.check_declaration(&module, function).unwrap_err()
    };
    assert_eq!(check("dx.op.unary.f64", TypeId::DOUBLE, TypeId::DOUBLE), Mismatch::Overload);
    assert_eq!(check("dx.op.unary.f16", TypeId::HALF, TypeId::FLOAT), Mismatch::Type);
    assert_eq!(check("dx.op.binary.f32", TypeId::FLOAT, TypeId::FLOAT), Mismatch::Name);
    assert_eq!(check("dx.op.unary.f32", TypeId::FLOAT, TypeId::FLOAT), Mismatch::Attributes);
    assert!(matches!(Op::SIN.declare(&mut module, &[TypeId::HALF]), Err(Error::NameTaken(_))));
    assert_eq!(
        Op::SIN.declare(&mut module, &[TypeId::I32]).unwrap_err().to_string(),
        "Sin has no overload for i32; it takes f16 f32 <f16> <f32>"
    );
}

#[test]
fn vectors_need_shader_model_6_9() {
    let mut module = Module::new();
    let (sin, floats) = (Op::SIN.info().unwrap(), vector(&mut module, TypeId::FLOAT, 7));
    assert!(sin.is_legal(&module, &[TypeId::FLOAT], ShaderModel::new(6, 0)));
    assert!(!sin.is_legal(&module, &[floats], ShaderModel::new(6, 8)));
    assert!(sin.is_legal(&module, &[floats], ShaderModel::new(6, 9)));
    assert!(sin.takes_vectors() && !Op::DOT4.info().unwrap().takes_vectors());
    assert!(!Op::DISCARD.info().unwrap().allows_stage(ShaderKind::VERTEX));
}

#[test]
fn intrinsics_are_found_with_and_without_a_suffix() {
    assert!(Intrinsic::all().is_sorted_by(|a, b| a.name() < b.name()));
    for intrinsic in Intrinsic::all() {
        for suffix in ["", ".f32", ".v4i32.i8"] {
            assert_eq!(
                Intrinsic::from_name(format!("{}{suffix}", intrinsic.name())),
                Some(intrinsic)
            );
        }
        let info = intrinsic.op().info().unwrap();
        assert!(intrinsic.fixed_operands().iter().all(|fixed| info.param_index(fixed.0).is_some()));
    }
    for name in ["llvm.sinh.f32", "llvm.dx.wave", "llvm.lifetime.start", ""] {
        assert_eq!(Intrinsic::from_name(name), None);
    }
}
