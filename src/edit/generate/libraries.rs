//! Libraries: ray tracing and work graphs.

use dxil_base::{NodeLaunchType, ShaderKind};
use dxil_ir::{Type, TypeId, Value};
use dxil_ops::Op;

use super::program::Program;
use crate::error::Result;
use crate::{NodeIoDesc, Record, ResourceDesc, Stage};

impl Program<'_, '_> {
    /// One to four fields, each a scalar or a short vector.
    pub(super) fn fields(&mut self) -> Result<Vec<TypeId>> {
        let field = |program: &mut Self| match (program.scalar_type(), program.choose.number(1..=4))
        {
            (scalar, 1) => Ok(scalar),
            (scalar, len) => program.b.vector_type(scalar, len),
        };
        (0..self.choose.number(1..=4)).map(|_| field(self)).collect()
    }

    /// The number of fields of the struct behind a pointer.
    fn field_count(&self, pointer: Value) -> u32 {
        let module = self.b.module();
        module.ty(module.value_type(pointer)).member_count().unwrap_or(0) as u32
    }

    pub(super) fn read_fields(&mut self, pointer: Value) -> Result<()> {
        for field in 0..self.field_count(pointer) {
            let member = self.b.member(pointer, [field])?;
            self.values.push(self.b.load(member)?);
        }
        Ok(())
    }

    pub(super) fn write_fields(&mut self, pointer: Value) -> Result<()> {
        for field in 0..self.field_count(pointer) {
            let member = self.b.member(pointer, [field])?;
            let ty = match self.b.module().ty(self.b.module().value_type(member)) {
                Type::Array { element, len } => self.b.vector_type(element, len as u32)?,
                _ => self.b.module().value_type(member),
            };
            let value = self.value(ty)?;
            self.b.store(member, value)?;
        }
        Ok(())
    }

    pub(super) fn ray_query(&mut self) -> Result<Value> {
        let (scene, origin, direction) =
            (self.handle(ResourceDesc::acceleration_structure)?, self.floats(3)?, self.floats(3)?);
        let query = self.b.op(Op::ALLOCATE_RAY_QUERY, [self.choose.pick([0, 1, 4])])?;
        self.b.op(
            Op::RAY_QUERY_TRACE_RAY_INLINE,
            (query, scene, 0, 0xff, origin, 0.0, direction, 100.0),
        )?;
        let found = self.b.op(Op::RAY_QUERY_PROCEED, [query])?;
        self.b.if_then(found, |code| code.op(Op::RAY_QUERY_ABORT, [query]).map(drop))?;
        self.b.op(
            self.choose.pick([Op::RAY_QUERY_COMMITTED_STATUS, Op::RAY_QUERY_COMMITTED_RAY_T]),
            [query],
        )
    }

    /// Traces a ray or calls a shader, and takes in what comes back.
    pub(super) fn trace(&mut self, payload: TypeId) -> Result<()> {
        let pointer = self.b.local(payload)?;
        self.write_fields(pointer)?;
        if self.is_stage(ShaderKind::CALLABLE) || self.choose.one_in(3) {
            let shader = self.int()?;
            self.b.op(Op::CALL_SHADER, [shader, pointer])?;
        } else {
            let (scene, origin, direction) = (
                self.handle(ResourceDesc::acceleration_structure)?,
                self.floats(3)?,
                self.floats(3)?,
            );
            self.b.op(
                Op::TRACE_RAY,
                (scene, 0, 0xff, 0, 1, 0, origin, 0.0, direction, 100.0, pointer),
            )?;
        }
        self.read_fields(pointer)
    }

    pub(super) fn ray_tracing(&mut self) -> Result<()> {
        let (payload, hit) = (self.fields()?, self.b.vector_type(TypeId::FLOAT, 2)?);
        let (payload, hit) =
            (self.b.struct_type("Payload", &payload)?, self.b.struct_type("Hit", &[hit])?);
        self.payload = Some(payload);
        for _ in 0..self.choose.number(1..=4) {
            let stage = self.choose.pick([
                Stage::RayGeneration,
                Stage::ClosestHit(payload, hit),
                Stage::AnyHit(payload, hit),
                Stage::Miss(payload),
                Stage::Callable(payload),
                Stage::Intersection,
            ]);
            let name = self.name("entry");
            let function = self.b.entry(&name, stage)?;
            self.begin()?;
            self.values.push(self.b.op(Op::DISPATCH_RAYS_INDEX, [0])?);
            self.b
                .module()
                .arguments(function)
                .try_for_each(|pointer| self.read_fields(pointer))?;
            self.body()?;
            if let Some(pointer) = self.b.module().argument(function, 0) {
                self.write_fields(pointer)?;
            } else if stage == Stage::Intersection {
                let (pointer, distance) = (self.b.local(hit)?, self.floats(1)?);
                self.write_fields(pointer)?;
                self.b.op(Op::REPORT_HIT, (distance, 1, pointer))?;
            }
        }
        Ok(())
    }

    /// A chain of nodes, each feeding the next.
    pub(super) fn work_graph(&mut self) -> Result<()> {
        let count = self.choose.number(1..=3);
        let mut input = self.record()?;
        for number in 0..count {
            let output = self.record()?;
            let next = (number + 1 < count).then(|| format!("node{}", number + 1));
            self.node(
                &format!("node{number}"),
                input,
                next.as_deref().map(|name| (name, output.0)),
            )?;
            self.b.properties_mut()?.node.is_program_entry = number == 0;
            input = output;
        }
        Ok(())
    }

    /// A record type, and whether it has a dispatch grid.
    fn record(&mut self) -> Result<(Record, bool)> {
        let (name, mut fields) = (self.name("Record"), self.fields()?);
        if !self.choose.one_in(3) {
            return Ok((self.b.record(&name, &fields)?, false));
        }
        fields.push(self.b.vector_type(TypeId::I32, 3)?);
        Ok((self.b.record_with_grid(&name, &fields, fields.len() - 1)?, true))
    }

    fn node(
        &mut self,
        name: &str,
        (input, has_grid): (Record, bool),
        next: Option<(&str, Record)>,
    ) -> Result<()> {
        let launch = self.choose.pick([
            NodeLaunchType::BROADCASTING,
            NodeLaunchType::COALESCING,
            NodeLaunchType::THREAD,
        ]);
        self.has_group = launch != NodeLaunchType::THREAD;
        let threads = if self.has_group { self.threads() } else { [1; 3] };
        self.b.entry(name, Stage::Node(launch, threads))?;
        let (node, mut input) = (&mut self.b.properties_mut()?.node, NodeIoDesc::of(input));
        match launch {
            NodeLaunchType::BROADCASTING if has_grid => node.max_dispatch_grid = Some([16, 4, 2]),
            NodeLaunchType::BROADCASTING => node.dispatch_grid = Some([2, 1, 1]),
            NodeLaunchType::COALESCING => input = input.max_records(self.choose.number(1..=32)),
            _ => {}
        }
        self.begin()?;
        let records = self.b.node_input(input)?;
        let pointer = self.b.record_pointer(records, 0)?;
        self.read_fields(pointer)?;
        self.body()?;
        if self.choose.one_in(3) {
            let signal = self.b.node_output("signal", NodeIoDesc::empty().sparse())?;
            self.b.op(Op::INCREMENT_OUTPUT_COUNT, (signal.handle(), 1, !self.has_group))?;
        }
        let Some((target, record)) = next else { return Ok(()) };
        let mut output = NodeIoDesc::of(record).max_records(if self.has_group { 128 } else { 1 });
        let is_array = self.choose.one_in(3);
        if is_array {
            output = output.array(4).sparse();
        }
        let mut output = self.b.node_output(target, output)?;
        if is_array {
            output = self.b.output_at(output, self.choose.number(0..=3))?;
        }
        let records = match self.has_group && self.choose.one_in(2) {
            true => self.b.group_records(output, 1)?,
            false => self.b.thread_records(output, 1)?,
        };
        let pointer = self.b.record_pointer(records, 0)?;
        self.write_fields(pointer)?;
        self.b.complete(records)
    }
}
