//! The calling conventions that have a name in a listing.

#[rustfmt::skip]
pub(crate) const CONVENTIONS: [(&str, u16); 23] = [
    ("ccc", 0), ("fastcc", 8), ("coldcc", 9), ("ghccc", 10), ("webkit_jscc", 12), ("anyregcc", 13),
    ("preserve_mostcc", 14), ("preserve_allcc", 15), ("x86_stdcallcc", 64), ("x86_fastcallcc", 65),
    ("arm_apcscc", 66), ("arm_aapcscc", 67), ("arm_aapcs_vfpcc", 68), ("msp430_intrcc", 69),
    ("x86_thiscallcc", 70), ("ptx_kernel", 71), ("ptx_device", 72), ("spir_func", 75),
    ("spir_kernel", 76), ("intel_ocl_bicc", 77), ("x86_64_sysvcc", 78), ("x86_64_win64cc", 79),
    ("x86_vectorcallcc", 80),
];
