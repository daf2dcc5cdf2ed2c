//! Builds a command graph from Rust, without the language, and prints each command with its edges.

use dagscope::{Argument, BackendKind, Config, DeviceId, Element, Host, Kernel, Mode, Options, QueueKind};

const ADD: &str = "kernel add(x: read f32, y: read_write f32) { y[i] += x[i]; }";

async fn program(host: Host, add: Kernel) -> dagscope::Result<()> {
    let queue = host.queue(DeviceId(0), QueueKind::OutOfOrder);
    let x = host.buffer(Element::F32, 1024, Some(1.5f32.to_bits()))?;
    let y = host.buffer(Element::F32, 1024, Some(0))?;
    host.name_memory(&x, &"x".into());
    host.name_memory(&y, &"y".into());

    let arguments = [Argument::Array(x.all()), Argument::Array(y.all())];
    for _ in 0..2 {
        host.launch(&queue, &add, &arguments, None, &Options::default()).await?;
    }
    let accessor = host.host_accessor(&y.all(), Mode::Read).await?;
    let first = host.load(accessor.slice(), 0).await?.map(f32::from_bits);
    host.end_accessor(accessor).await;
    assert_eq!(first, Some(3.0));
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let add = Kernel::parse_alone(ADD)?;
    let run = dagscope::run(Config::default(), BackendKind::Cpu, async move |host| program(host, add).await);
    let report = pollster::block_on(run)?;
    for command in report.commands.iter().flatten() {
        let edges: Vec<String> = command.deps.iter().map(|edge| format!("{} ({})", edge.on, edge.cause)).collect();
        println!("{:>2} {:<14} on {:<5} after [{}]", command.id, command.label, command.device, edges.join(", "));
    }
    Ok(())
}

#[test]
fn the_example_runs() {
    main().unwrap();
}
