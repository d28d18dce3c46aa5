//! What each stage of a campaign costs for a step: generating it, printing and parsing it, and running it checked.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use deltacheck_core::{Case, Engine, Executor, Generator, Known, Profile, Runner};
use deltacheck_delta_rs::{DeltaRs, Store};

const CASES: u64 = 20;

fn cases(criterion: &mut Criterion) {
    let mut engine = DeltaRs::new(Store::Memory).expect("the engine starts");
    let known = Known::parse(include_str!("../../specs/known/delta-rs.toml")).expect("the known findings are valid");
    let generator = Generator::new(engine.info(), Profile::Default, known.clone());
    let generate = || (0..CASES).map(|index| generator.case(1, index)).collect::<Vec<Case>>();
    let cases = generate();

    let mut group = criterion.benchmark_group("steps");
    group.sample_size(10).throughput(Throughput::Elements(cases.iter().map(|case| case.steps.len() as u64).sum()));
    group.bench_function("generate", |bencher| bencher.iter(generate));
    group.bench_function("print and parse", |bencher| {
        bencher.iter(|| cases.iter().for_each(|case| drop(black_box(case.to_string().parse::<Case>()))));
    });
    group.bench_function("run on delta-rs", |bencher| {
        let mut runner = Runner::new(&mut engine, &known);
        bencher.iter(|| cases.iter().for_each(|case| drop(black_box(runner.execute(case, true).expect("it runs")))));
    });
}

criterion_group!(benches, cases);
criterion_main!(benches);
