//! Stand-alone root signatures.

use dxil_base::ResourceClass as Class;
use dxil_container::root_signature::*;
use dxil_test_support::fixture;
use dxil_validate::{Rule, validate};

fn table(visibility: Visibility, ranges: &[DescriptorRange]) -> RootParameter {
    let mut parameter = RootParameter::new(Binding::Table { ranges: ranges.to_vec() });
    parameter.visibility = visibility;
    parameter
}

/// The first complaint about a root signature, or an empty text.
fn complaint(fill: impl FnOnce(&mut RootSignature)) -> String {
    let mut signature = RootSignature::new(RootSignatureVersion::V1_1);
    fill(&mut signature);
    let report = validate(&signature.to_container().unwrap());
    assert!(
        report
            .findings()
            .iter()
            .all(|found| found.rule == Rule::ContainerRootSignatureIncompatible)
    );
    report.errors().next().map(|error| error.message.clone()).unwrap_or_default()
}

fn about_table(ranges: &[DescriptorRange]) -> String {
    complaint(|signature| signature.parameters.push(table(Visibility::ALL, ranges)))
}

#[test]
fn compiled_ones_are_valid() {
    for name in [
        "rootsig_embedded.alone10.dxil",
        "rootsig_embedded.alone11.dxil",
        "rootsig_samplers.alone10.dxil",
    ] {
        let report = validate(&fixture(name));
        assert!(report.findings().is_empty(), "{name}: {report}");
    }
}

#[test]
fn ranges_overlap_only_where_one_stage_sees_both() {
    let between = |first, second, register| {
        complaint(|signature| {
            signature.parameters.push(table(first, &[DescriptorRange::new(Class::SRV, 0, 0, 4)]));
            signature
                .parameters
                .push(table(second, &[DescriptorRange::new(Class::SRV, register, 0, 1)]));
        })
    };
    assert!(between(Visibility::PIXEL, Visibility::PIXEL, 3).contains("both bind t3, space0"));
    assert!(between(Visibility::PIXEL, Visibility::ALL, 3).contains("both bind t3, space0"));
    assert_eq!(between(Visibility::PIXEL, Visibility::VERTEX, 3), "");
    assert_eq!(between(Visibility::ALL, Visibility::ALL, 4), "");
}

#[test]
fn tables_are_checked() {
    let range = DescriptorRange::new;
    let unbounded = range(Class::SRV, 0, 0, DescriptorRange::UNBOUNDED);
    assert_eq!(about_table(&[range(Class::UAV, 0, 0, 1), unbounded]), "");
    assert!(about_table(&[unbounded, range(Class::UAV, 0, 0, 1)]).contains("has no end"));
    assert!(
        about_table(&[range(Class::SAMPLER, 0, 0, 1), unbounded]).contains("samplers and views")
    );
    assert!(about_table(&[range(Class::CBV, 0, 0, 0)]).contains("no descriptors"));
    assert!(about_table(&[range(Class::CBV, u32::MAX, 0, 2)]).contains("past the last"));
    assert!(about_table(&[range(Class::CBV, 0, 0xffff_fff0, 1)]).contains("reserved"));

    let with_flags = |class, flags| {
        let mut range = range(class, 0, 0, 1);
        range.flags = flags;
        about_table(&[range])
    };
    assert_eq!(with_flags(Class::SRV, DescriptorFlags::DATA_STATIC), "");
    assert!(
        with_flags(Class::SAMPLER, DescriptorFlags::DATA_STATIC)
            .contains("cannot have the flags 0x8")
    );
    assert!(
        with_flags(Class::SRV, DescriptorFlags::DATA_STATIC | DescriptorFlags::DATA_VOLATILE)
            .contains("more than one")
    );
    assert!(
        with_flags(
            Class::SRV,
            DescriptorFlags::DATA_STATIC | DescriptorFlags::DESCRIPTORS_VOLATILE
        )
        .contains("volatile")
    );
}

#[test]
fn static_samplers_are_checked() {
    let about = |change: fn(&mut StaticSampler)| {
        let mut sampler = StaticSampler::new(0, 0);
        change(&mut sampler);
        complaint(|signature| signature.samplers.push(sampler))
    };
    assert_eq!(about(|_| {}), "");
    assert!(about(|sampler| sampler.filter = Filter::from_raw(2)).contains("filter 2"));
    assert!(
        about(|sampler| sampler.address[2] = AddressMode::from_raw(0)).contains("address mode 0")
    );
    assert!(about(|sampler| sampler.mip_lod_bias = 16.0).contains("bias 16"));
    assert!(about(|sampler| sampler.max_anisotropy = 17).contains("anisotropy 17"));
    assert!(about(|sampler| sampler.max_lod = f32::NAN).contains("not a number"));
    let never_compares = |sampler: &mut StaticSampler| {
        (sampler.filter, sampler.comparison) = (Filter::COMPARISON_ANISOTROPIC, Comparison::NONE)
    };
    assert!(about(never_compares).contains("function none"));
}
