//! Runs a program's kernels in the interpreter, which reports races and reads of memory that nothing wrote.

use crate::graph::{ElementType, Source};
use crate::pipeline::{Engine, Memory, Program};
use crate::testing::accuracy;
use crate::testing::interpreter::{Argument, Fault, Interpreter};
use crate::{FusedArguments, InOut, Limits, Precision, planner};

/// The numbers of an input or a constant. A complex element has two.
pub struct Numbers {
    pub element: ElementType,
    pub values: Vec<f64>,
}

struct InterpretedEngine<'a> {
    program: &'a Program,
    limits: &'a Limits,
    gpu: Interpreter,
}

/// The numbers of each output of a program, whose stored nodes all have `precision`.
pub fn run(
    program: &Program,
    limits: &Limits,
    precision: Precision,
    items: usize,
    inputs: &[Numbers],
    constants: &[Numbers],
) -> Vec<Vec<f64>> {
    let mut gpu = Interpreter::new(precision);
    let mut upload = |Numbers { element, values }: &Numbers| {
        gpu.allocate_typed(element.scalar_bytes(), values.iter().copied().map(Some)).bits(precision)
    };
    let mut arrays = Vec::from_iter(inputs.iter().map(&mut upload));
    let constants = &Vec::from_iter(constants.iter().map(|constant| [upload(constant), 0]));
    let decode = |bytes: &[u8]| match precision {
        Precision::Single => f32::from_le_bytes(bytes.try_into().unwrap()).into(),
        Precision::Double => f64::from_le_bytes(bytes.try_into().unwrap()),
    };
    let values = program.table.chunks(precision.real_bytes()).map(decode).collect();
    let table = upload(&Numbers { element: ElementType::Real(precision), values });
    let mut allocate = |bytes: usize, number_bytes| {
        gpu.allocate_typed(number_bytes, std::iter::repeat_n(None, bytes / number_bytes)).bits(precision)
    };
    for output in &program.outputs {
        arrays.push(allocate(items * output.length * output.element.bytes(), output.element.scalar_bytes()));
    }
    let [derived, call_scratch, slice_scratch] =
        [program.derived_bytes, program.call_bytes(items), items * program.item_bytes(false)]
            .map(|bytes| allocate(bytes, precision.real_bytes()));

    let memory = Memory { arrays: &arrays, items, constants, derived, table, call_scratch, slice_scratch };
    let engine = &mut InterpretedEngine { program, limits, gpu };
    program.derive(engine, constants, derived).unwrap();
    program.start_call(engine, memory).unwrap();
    for slice in [0..1, 1..items] {
        program.run_slice(engine, memory, slice).unwrap();
    }
    let download = |&output: &u64| {
        let results = engine.gpu.download(Argument::at(output));
        results.into_iter().map(|value| value.expect("every result is written")).collect()
    };
    arrays[inputs.len()..].iter().map(download).collect()
}

impl Engine for InterpretedEngine<'_> {
    type Error = Fault;

    fn launch(&mut self, kernel: usize, arguments: &[u64]) -> Result<(), Fault> {
        let blocks = self.program.kernels[kernel].blocks(arguments[0] as usize);
        self.gpu.launch_bits(&self.program.kernels[kernel].kernel, blocks, arguments)
    }

    fn transform(
        &mut self,
        index: usize,
        addresses: InOut<u64>,
        items: usize,
        sources: &dyn Fn(Source) -> u64,
    ) -> Result<(), Fault> {
        let step = &self.program.transforms[index];
        let schedule = planner::plan(&step.problem, 1 << 20, self.limits);
        let fused = &FusedArguments { sources, ..FusedArguments::default() };
        let arrays = addresses.map(Argument::at);
        accuracy::execute(&mut self.gpu, &step.problem, &schedule, arrays, items, step.scale, fused);
        Ok(())
    }

    fn copy(&mut self, _: InOut<u64>, _: usize) -> Result<(), Fault> {
        unreachable!("these programs neither run in place nor sum their items")
    }
}
