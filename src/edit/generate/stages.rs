//! The frame around a shader's statements: its attributes, inputs and outputs.

use dxil_base::{
    ComponentType, InputPrimitive, InterpolationMode, MeshTopology, PrimitiveTopology, ShaderKind,
    TessellatorDomain, TessellatorOutput, TessellatorPartitioning,
};
use dxil_ir::{TypeId, Value};
use dxil_metadata::{
    DomainState, GeometryState, HullState, MeshState, SignatureElement, SignatureKind,
};
use dxil_ops::Op;

use super::choices::Choices;
use super::program::Program;
use crate::Operand::{self, Undef};
use crate::error::Result;
use crate::{BuildOptions, Port, ShaderBuilder, Stage};

use SignatureKind::{Input, Output, PatchConstantOrPrimitive as Third};

/// A port with its number of rows.
type Declared = (Port, u32);

pub(super) fn shader(
    mut choose: Choices<'_, '_>,
    kind: ShaderKind,
    options: BuildOptions,
    max_statements: u32,
) -> Result<ShaderBuilder> {
    let stage = stage(&mut choose, kind);
    let builder = match stage {
        Some(stage) => ShaderBuilder::new("main", stage, options)?,
        None => ShaderBuilder::library(options)?,
    };
    let main = builder.current_function().ok();
    let mut program = Program::new(builder, choose, max_statements);
    for _ in 0..program.choose.pick([0, 0, 1, 2]) {
        program.helper()?;
    }
    match stage.zip(main) {
        Some((stage, main)) => program.b.resume(main).and_then(|()| program.single(stage))?,
        None if kind == ShaderKind::NODE => program.work_graph()?,
        None => program.ray_tracing()?,
    }
    Ok(program.b)
}

const THREADS: [[u32; 3]; 5] = [[1, 1, 1], [64, 1, 1], [8, 8, 1], [4, 4, 4], [7, 3, 1]];

fn stage(choose: &mut Choices<'_, '_>, kind: ShaderKind) -> Option<Stage> {
    let (threads, points) = (choose.pick(THREADS), choose.number(1..=4));
    let domain =
        choose.pick([TessellatorDomain::TRI, TessellatorDomain::QUAD, TessellatorDomain::ISOLINE]);
    Some(match kind {
        ShaderKind::COMPUTE => Stage::Compute(threads),
        ShaderKind::PIXEL => Stage::Pixel,
        ShaderKind::VERTEX => Stage::Vertex,
        ShaderKind::AMPLIFICATION => Stage::Amplification(threads),
        ShaderKind::DOMAIN => Stage::Domain(DomainState { domain, input_control_points: points }),
        ShaderKind::GEOMETRY => Stage::Geometry(GeometryState {
            input_primitive: choose.pick([
                InputPrimitive::POINT,
                InputPrimitive::LINE,
                InputPrimitive::TRIANGLE,
            ]),
            max_vertex_count: points,
            stream_mask: 0,
            topology: choose.pick([
                PrimitiveTopology::POINT_LIST,
                PrimitiveTopology::LINE_STRIP,
                PrimitiveTopology::TRIANGLE_STRIP,
            ]),
            instance_count: choose.number(1..=4),
        }),
        ShaderKind::HULL => Stage::Hull(HullState {
            patch_constant_function: None,
            input_control_points: points,
            output_control_points: choose.number(1..=4),
            domain,
            partitioning: choose
                .pick([TessellatorPartitioning::INTEGER, TessellatorPartitioning::FRACTIONAL_ODD]),
            output_primitive: if domain == TessellatorDomain::ISOLINE {
                TessellatorOutput::LINE
            } else {
                TessellatorOutput::TRIANGLE_CW
            },
            max_tess_factor: 64.0,
        }),
        ShaderKind::MESH => Stage::Mesh(MeshState {
            num_threads: threads,
            max_vertex_count: 3 * points,
            max_primitive_count: points,
            topology: MeshTopology::TRIANGLE,
            payload_size: 0,
        }),
        _ => return None,
    })
}

impl Program<'_, '_> {
    pub(super) fn threads(&mut self) -> [u32; 3] {
        self.choose.pick(THREADS)
    }

    fn single(&mut self, stage: Stage) -> Result<()> {
        self.begin()?;
        self.has_group =
            matches!(stage, Stage::Compute(_) | Stage::Amplification(_) | Stage::Mesh(_));
        if self.has_group {
            let ids = self.b.vector_type(TypeId::I32, 3)?;
            let op = self.choose.pick([Op::THREAD_ID, Op::GROUP_ID, Op::THREAD_ID_IN_GROUP]);
            self.values.push(self.b.op_as(op, ids, [0])?);
        } else {
            let vertex =
                if matches!(stage, Stage::Vertex | Stage::Pixel) { Undef } else { 0.into() };
            let inputs = self.varyings(Input)?;
            self.read_all(&inputs, vertex)?;
        }
        if !matches!(stage, Stage::Compute(_) | Stage::Amplification(_))
            && self.has_model(1)
            && self.choose.one_in(5)
        {
            self.values.push(self.b.op(Op::VIEW_ID, ())?);
        }
        match stage {
            Stage::Compute(_) => self.body(),
            Stage::Pixel => self.pixel(),
            Stage::Hull(hull) => self.hull(hull.domain),
            Stage::Amplification(_) => self.amplification(),
            Stage::Mesh(mesh) => self.mesh(mesh),
            Stage::Domain(state) => {
                let constants = self.patch_constants(state.domain)?;
                self.read_all(&constants, Undef)?;
                self.values.push(self.b.op(Op::DOMAIN_LOCATION, [0])?);
                self.vertex()
            }
            Stage::Geometry(_) => {
                self.vertex()?;
                self.b
                    .op(self.choose.pick([Op::EMIT_STREAM, Op::EMIT_THEN_CUT_STREAM]), [0])
                    .map(drop)
            }
            _ => self.vertex(),
        }
    }

    /// Some plain elements, after a position where a signature can have one.
    fn varyings(&mut self, signature: SignatureKind) -> Result<Vec<Declared>> {
        let is_varying =
            signature != Third && !(signature == Input && self.is_stage(ShaderKind::VERTEX));
        let mut ports = Vec::new();
        if is_varying {
            ports.push((
                self.b.element(
                    signature,
                    SignatureElement::new("SV_Position", ComponentType::F32, 4),
                )?,
                1,
            ));
        }
        for number in 0..self.choose.number(0..=5) {
            let narrow =
                if self.b.has_native_16_bit() { ComponentType::F16 } else { ComponentType::I32 };
            let component = self.choose.pick([
                ComponentType::F32,
                ComponentType::F32,
                ComponentType::U32,
                narrow,
            ]);
            let columns = self.choose.pick([1, 2, 3, 4]);
            let mut element =
                SignatureElement::new(&format!("DATA{}", 2 * number), component, columns);
            element.rows = self.choose.pick([1, 1, 1, 2]);
            if is_varying && component == ComponentType::F32 {
                use InterpolationMode as Mode;
                element.interpolation = self.choose.pick([
                    Mode::LINEAR,
                    Mode::CENTROID,
                    Mode::NOPERSPECTIVE,
                    Mode::CONSTANT,
                ]);
                if number == 2 && element.rows == 1 {
                    element = SignatureElement::new("SV_ClipDistance", component, columns);
                }
            }
            let rows = element.rows;
            ports.push((self.b.element(signature, element)?, rows));
        }
        Ok(ports)
    }

    fn read_all(&mut self, ports: &[Declared], vertex: Operand) -> Result<()> {
        for &(port, rows) in ports {
            let row = if rows > 1 { self.index(rows)?.into() } else { Operand::Int(0) };
            self.values.push(self.b.read_at(port, row, vertex)?);
        }
        Ok(())
    }

    fn write_all(&mut self, ports: &[Declared], index: Operand) -> Result<()> {
        for &(port, rows) in ports {
            for row in 0..rows {
                let value = self.value(port.ty())?;
                self.b.write_at(port, row, index, value)?;
            }
        }
        Ok(())
    }

    fn vertex(&mut self) -> Result<()> {
        self.body()?;
        let outputs = self.varyings(Output)?;
        self.write_all(&outputs, Undef)
    }

    fn pixel(&mut self) -> Result<()> {
        if self.choose.one_in(3) {
            let semantic = self.choose.pick(["SV_IsFrontFace", "SV_PrimitiveID", "SV_SampleIndex"]);
            let port = self.b.input(semantic, ComponentType::U32, 1)?;
            self.values.push(self.b.read(port)?);
        }
        self.body()?;
        let mut outputs = Vec::new();
        for target in 0..self.choose.number(1..=3) {
            outputs.push((
                self.b.output(
                    &format!("SV_Target{target}"),
                    ComponentType::F32,
                    self.choose.pick([4, 1, 2]),
                )?,
                1,
            ));
        }
        if self.choose.one_in(4) {
            outputs.push((self.b.output("SV_Depth", ComponentType::F32, 1)?, 1));
        }
        self.write_all(&outputs, Undef)
    }

    fn patch_constants(&mut self, domain: TessellatorDomain) -> Result<Vec<Declared>> {
        let (edges, inside) = match domain {
            TessellatorDomain::TRI => (3, 1),
            TessellatorDomain::QUAD => (4, 2),
            _ => (2, 0),
        };
        let mut ports = Vec::new();
        for (semantic, rows) in [("SV_TessFactor", edges), ("SV_InsideTessFactor", inside)] {
            let mut element = SignatureElement::new(semantic, ComponentType::F32, 1);
            element.rows = rows;
            if rows > 0 {
                ports.push((self.b.element(Third, element)?, rows));
            }
        }
        ports.extend(self.varyings(Third)?);
        Ok(ports)
    }

    fn hull(&mut self, domain: TessellatorDomain) -> Result<()> {
        self.values.push(self.b.op(Op::OUTPUT_CONTROL_POINT_ID, ())?);
        self.body()?;
        let points = self.varyings(Output)?;
        self.write_all(&points, Undef)?;

        let function = self.b.patch_constant_function()?;
        self.b.resume(function)?;
        self.begin()?;
        self.read_all(&points, 0.into())?;
        self.body()?;
        let constants = self.patch_constants(domain)?;
        self.write_all(&constants, Undef)
    }

    fn mesh_payload(&mut self) -> Result<TypeId> {
        let words = self.b.array_type(TypeId::I32, self.choose.number(2..=8))?;
        self.b.struct_type("Payload", &[TypeId::FLOAT, words])
    }

    fn amplification(&mut self) -> Result<()> {
        self.body()?;
        let ty = self.mesh_payload()?;
        let (payload, groups) = (self.b.local(ty)?, self.index(16)?);
        self.write_fields(payload)?;
        self.b.op(Op::DISPATCH_MESH, (groups, 1, 1, payload)).map(drop)
    }

    fn mesh(&mut self, state: MeshState) -> Result<()> {
        if self.choose.one_in(2) {
            let ty = self.mesh_payload()?;
            let pointer = self.b.module_mut().pointer_type(ty, 0)?;
            let payload = self.b.op_as(Op::GET_MESH_PAYLOAD, pointer, ())?;
            self.read_fields(payload)?;
        }
        self.b
            .op(Op::SET_MESH_OUTPUT_COUNTS, [state.max_vertex_count, state.max_primitive_count])?;
        self.body()?;
        let (vertex, primitive) =
            (self.index(state.max_vertex_count)?, self.index(state.max_primitive_count)?);
        let (vertices, primitives) = (self.varyings(Output)?, self.varyings(Third)?);
        self.write_all(&vertices, vertex.into())?;
        self.write_all(&primitives, primitive.into())?;
        self.b.op(Op::EMIT_INDICES, (primitive, vertex, 1, 2)).map(drop)
    }

    /// A statement that only some stages have.
    pub(super) fn stage_effect(&mut self) -> Result<Option<Value>> {
        use ShaderKind as Kind;
        match (self.b.stage, self.payload) {
            (Some(Kind::PIXEL), _) => {
                let condition = self.condition()?;
                self.b.op(Op::DISCARD, [condition]).map(|_| None)
            }
            (
                Some(Kind::RAY_GENERATION | Kind::CLOSEST_HIT | Kind::MISS | Kind::CALLABLE),
                Some(payload),
            ) => self.trace(payload).map(|()| None),
            (Some(Kind::ANY_HIT | Kind::INTERSECTION), _) => {
                self.b.op(Op::RAY_TCURRENT, ()).map(Some)
            }
            _ => self
                .b
                .op(self.choose.pick([Op::WAVE_GET_LANE_INDEX, Op::WAVE_GET_LANE_COUNT]), ())
                .map(Some),
        }
    }
}
