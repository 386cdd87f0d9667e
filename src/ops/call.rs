use core::fmt;

use dxil_ir::{FunctionId, InstId, Module, Value};

use crate::{Op, OpInfo, Overloads, Param, is_op_function};

/// A call of a `dx.op` function with a constant opcode.
///
/// Nothing else is checked: in a damaged module the opcode may be unknown or the arguments too few.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    module: &'a Module,
    inst: InstId,
    function: FunctionId,
    op: Op,
    args: &'a [Value],
}

impl<'a> Call<'a> {
    /// Looks at an instruction, if it is such a call.
    #[inline]
    pub fn new(module: &'a Module, inst: InstId) -> Option<Self> {
        let (function, [opcode, args @ ..]) = module.as_call(inst)? else { return None };
        let op = Op::from_raw(module.as_int(*opcode)?.try_into().ok()?);
        is_op_function(module, function).then_some(Self { module, inst, function, op, args })
    }

    /// The call that gives `value`, if there is one.
    #[inline]
    pub fn of_value(module: &'a Module, value: Value) -> Option<Self> {
        Self::new(module, value.as_inst()?)
    }

    /// The calls in a function, in order.
    pub fn in_function(
        module: &'a Module,
        function: FunctionId,
    ) -> impl Iterator<Item = Self> + Clone {
        module.function_insts(function).filter_map(|inst| Self::new(module, inst))
    }

    /// The calls in all functions, in order.
    pub fn in_module(module: &'a Module) -> impl Iterator<Item = Self> + Clone {
        module.functions().iter().flat_map(|&function| Self::in_function(module, function))
    }

    /// The instruction.
    #[inline]
    pub fn inst(&self) -> InstId {
        self.inst
    }

    /// The function that is called.
    #[inline]
    pub fn function(&self) -> FunctionId {
        self.function
    }

    /// The opcode.
    #[inline]
    pub fn op(&self) -> Op {
        self.op
    }

    /// The operation's row, if the opcode is known.
    #[inline]
    pub fn info(&self) -> Option<&'static OpInfo> {
        self.op.info()
    }

    /// The arguments after the opcode.
    #[inline]
    pub fn args(&self) -> &'a [Value] {
        self.args
    }

    /// The argument for the parameter with this name.
    #[inline]
    pub fn arg(&self, name: &str) -> Option<Value> {
        self.args.get(self.info()?.param_index(name)?).copied()
    }

    /// The zero-extended value of that argument, if it is an integer constant.
    #[inline]
    pub fn int_arg(&self, name: &str) -> Option<u64> {
        self.module.as_int(self.arg(name)?)
    }

    /// The arguments with their parameters.
    pub fn named_args(&self) -> impl Iterator<Item = (&'static Param, Value)> + Clone + use<'a> {
        self.info().map_or(&[][..], OpInfo::params).iter().zip(self.args.iter().copied())
    }

    /// The overload that is called.
    pub fn overloads(&self) -> Option<Overloads> {
        self.info()?.overloads_of(self.module, self.function)
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} = {}{:?}", self.inst, self.op, self.args)
    }
}
