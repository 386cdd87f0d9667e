//! What PSV0 says about the stage.

use dxil_base::{
    InputPrimitive, PrimitiveTopology, ShaderKind, TessellatorDomain, TessellatorOutput,
};
use dxil_container::Part;
use dxil_psv::{Psv, SignatureKind, Stage};

use super::Header;
use crate::Error;

impl Header<'_, '_> {
    pub(super) fn pipeline(&mut self, part: Part<'_>, kind: ShaderKind) -> Result<(), Error> {
        let psv = Psv::parse(part.data())?.with_kind(kind);
        let (info, version, entry) = (psv.info(), psv.version(), psv.entry_name()?);
        put!(self, ";\n; Pipeline Runtime Information: \n;\n;PSVRuntimeInfo:\n");
        self.stage(&info.stage, version);
        if matches!(info.stage, Stage::Compute | Stage::Mesh { .. } | Stage::Amplification { .. }) {
            if version >= 2 {
                let [x, y, z] = info.threads;
                put!(self, "; NumThreads=({x},{y},{z})\n");
            }
            if version >= 4 {
                put!(self, "; NumBytesGroupSharedMemory: {}\n", info.group_shared_bytes);
            }
        }
        if info.min_wave_size == info.max_wave_size {
            put!(self, "; WaveSize={}\n", info.min_wave_size);
        } else {
            put!(self, "; MinimumExpectedWaveLaneCount: {}\n", info.min_wave_size);
            put!(self, "; MaximumExpectedWaveLaneCount: {}\n", info.max_wave_size);
        }
        if version >= 1 {
            put!(self, "; UsesViewID: {}\n", info.uses_view_id);
            let names = ["Input", "Output", "PatchConstOrPrim"];
            for (name, signature) in names.into_iter().zip(SignatureKind::ALL) {
                put!(self, "; Sig{name}Elements: {}\n", psv.elements(signature).len());
            }
            put!(self, "; SigInputVectors: {}\n", info.input_vectors);
            for (stream, vectors) in info.output_vectors.iter().enumerate() {
                put!(self, "; SigOutputVectors[{stream}]: {vectors}\n");
            }
        }
        if version >= 3 {
            put!(self, "; EntryFunctionName: ");
            self.text(entry.unwrap_or_default());
            put!(self, "\n");
        }
        put!(self, ";\n");
        Ok(())
    }

    fn stage(&mut self, stage: &Stage, version: u8) {
        match *stage {
            Stage::Pixel { writes_depth, per_sample, .. } => {
                put!(self, "; Pixel Shader\n; DepthOutput={}\n", u8::from(writes_depth));
                put!(self, "; SampleFrequency={}\n", u8::from(per_sample));
            }
            Stage::Vertex { writes_position, .. } => {
                put!(self, "; Vertex Shader\n");
                self.position(writes_position);
            }
            Stage::Geometry { input, topology, stream_mask, writes_position, .. } => {
                put!(self, "; Geometry Shader\n; InputPrimitive=");
                match (input, input.patch_control_points()) {
                    (_, Some(points)) => put!(self, "patch{points}"),
                    (InputPrimitive::LINE_WITH_ADJACENCY, _) => put!(self, "lineadj"),
                    (InputPrimitive::TRIANGLE_WITH_ADJACENCY, _) => put!(self, "triangleadj"),
                    (InputPrimitive::UNDEFINED, _) => put!(self, "invalid"),
                    _ => put!(self, "{}", input.name().unwrap_or("invalid")),
                }
                let topology = match topology {
                    PrimitiveTopology::POINT_LIST => "point",
                    PrimitiveTopology::LINE_STRIP => "line",
                    PrimitiveTopology::TRIANGLE_STRIP => "triangle",
                    _ => "invalid",
                };
                put!(self, "\n; OutputTopology={topology}\n; OutputStreamMask={stream_mask}\n");
                self.position(writes_position);
            }
            Stage::Hull { input_control_points, output_control_points, domain, output, .. } => {
                let domain = domain.name().filter(|_| domain != TessellatorDomain::UNDEFINED);
                let output = output.name().filter(|_| output != TessellatorOutput::UNDEFINED);
                put!(self, "; Hull Shader\n; InputControlPointCount={input_control_points}\n");
                put!(self, "; OutputControlPointCount={output_control_points}\n");
                put!(self, "; Domain={}\n", domain.unwrap_or("invalid"));
                put!(self, "; OutputPrimitive={}\n", output.unwrap_or("invalid"));
            }
            Stage::Domain { input_control_points, writes_position, .. } => {
                put!(self, "; Domain Shader\n; InputControlPointCount={input_control_points}\n");
                self.position(writes_position);
            }
            Stage::Compute => put!(self, "; Compute Shader\n"),
            Stage::Amplification { .. } => put!(self, "; Amplification Shader\n"),
            Stage::Mesh { topology, .. } => {
                put!(self, "; Mesh Shader\n");
                if version >= 1 {
                    put!(self, "; MeshOutputTopology={}\n", topology.name().unwrap_or("invalid"));
                }
            }
            _ => {}
        }
    }

    fn position(&mut self, is_written: bool) {
        put!(self, "; OutputPositionPresent={}\n", u8::from(is_written));
    }
}
