//! Builds a model in code and checks it: `cargo run --example traffic_light`.

use hscheck::{Kripke, Model, Options, Source};

const PROPERTIES: &str = "
    hs warned: everywhere(first(green) & last(red) -> some(amber));
    hs brief_stop expect fails: everywhere(red -> len <= 2);
    max longest_stop expect = 3: len when red;
";

fn main() -> hscheck::Result<()> {
    let phases = [("go", "green"), ("slow", "amber"), ("stop1", "red"), ("stop2", "red"), ("stop3", "red")];
    let mut builder = Kripke::builder();
    for (index, (state, light)) in phases.into_iter().enumerate() {
        builder.state(state, [light])?.edge(state, phases[(index + 1) % phases.len()].0);
    }
    builder.edge("go", "go").initial("go");
    let mut model = Model::from(builder.build()?);

    let spec = hscheck::read_properties(&mut model, &Source::new("properties", PROPERTIES))?;
    for outcome in hscheck::check(&model, &spec, &Options::default(), |_| {})?.outcomes {
        let states = outcome.evidence.iter().flat_map(|evidence| &evidence.run.states);
        let run: Vec<_> = states.map(|state| model.describe(state).to_string()).collect();
        println!("{}: {:?} {}", outcome.property.name, outcome.answer, run.join(" "));
        assert!(outcome.is_ok());
    }
    Ok(())
}
