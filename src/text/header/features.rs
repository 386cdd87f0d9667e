//! The optional hardware features that a shader needs.

use dxil_container::Features;

use super::Header;

/// By bit.
const REQUIRED: [&str; 33] = [
    "Double-precision floating point",
    "Raw and Structured buffers",
    "UAVs at every shader stage",
    "64 UAV slots",
    "Minimum-precision data types",
    "Double-precision extensions for 11.1",
    "Shader extensions for 11.1",
    "Comparison filtering for feature level 9",
    "Tiled resources",
    "PS Output Stencil Ref",
    "PS Inner Coverage",
    "Typed UAV Load Additional Formats",
    "Raster Ordered UAVs",
    "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer",
    "Wave level operations",
    "64-Bit integer",
    "View Instancing",
    "Barycentrics",
    "Use native low precision",
    "Shading Rate",
    "Raytracing tier 1.1 features",
    "Sampler feedback",
    "64-bit Atomics on Typed Resources",
    "64-bit Atomics on Group Shared",
    "Derivatives in mesh and amplification shaders",
    "Resource descriptor heap indexing",
    "Sampler descriptor heap indexing",
    "Wave Matrix",
    "64-bit Atomics on Heap Resources",
    "Advanced Texture Ops",
    "Writeable MSAA Textures",
    "SampleCmp with gradient or bias",
    "Extended command info",
];

const FIRST_OPTIONAL_BIT: u32 = 40;
const OPTIONAL: [&str; 2] = ["Function uses derivatives", "Function requires visible group"];

impl Header<'_, '_> {
    pub(super) fn features(&mut self, features: Features) {
        let bits = features.bits();
        self.feature_list(";\n; Note: shader requires additional functionality:", bits, &REQUIRED);
        let optional = bits >> FIRST_OPTIONAL_BIT;
        self.feature_list("; Note: shader has optional feature flags set:", optional, &OPTIONAL);
    }

    fn feature_list(&mut self, title: &str, bits: u64, names: &[&str]) {
        if bits != 0 {
            put!(self, "{title}\n");
            for (_, name) in names.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0) {
                put!(self, ";       {name}\n");
            }
            put!(self, ";\n");
        }
    }
}
