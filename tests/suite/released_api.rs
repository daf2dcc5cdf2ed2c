//! The documented Rust API as it was first released. If this stops compiling, users' programs have too.
//!
//! Every struct is built or taken apart in full, and every enum matched with no wildcard, so none may grow.

use dagscope::{
    Accessor, AllocatorKind, Argument, BackendKind, CleanupPolicy, Code, Coherence, Command, Config, DeviceId,
    DeviceSpec, Diagnostic, Element, Finding, Host, Kernel, Limits, Locking, Memory, MemoryReport, Mode, Mutex,
    Options, Queue, QueueKind, Report, Result, ReusableEvent, Settings, Severity, Slice, Thread, Tracking, Unavailable,
};

/// Matches exhaustively, and counts the variants.
macro_rules! variants {
    ($type:ident: $($variant:ident)*) => {
        [$($type::$variant),*].map(|value| match value { $($type::$variant => stringify!($variant)),* }).len()
    };
}

#[test]
fn no_enum_has_gained_a_variant() {
    let codes = variants!(Code: Syntax Name Type Wgsl Assertion OutOfBounds DoubleFree WorkspaceTooSmall LaunchFailed
        InvalidValue OutOfMemory WrongDevice Busy Deadlock Limit DeviceLost Race UseAfterFree StaleHostAccess KernelRace
        Leak UninitialisedRead UnrecordedEvent NeedlessCopy NeedlessWait FalseDependency PageableCopy StagedPeerCopy);
    let counts = [
        codes,
        variants!(Severity: Error Warning Hint),
        variants!(BackendKind: Cpu WebGpu Dry),
        variants!(AllocatorKind: FirstFit Caching),
        variants!(CleanupPolicy: Wait None Enqueue Horizon),
        variants!(Coherence: Single Replicas),
        variants!(Locking: Ordered Nested),
        variants!(Tracking: Whole Ranges),
        variants!(Element: F32 I32 U32),
        variants!(Mode: Read Write ReadWrite NoInit),
        variants!(QueueKind: OutOfOrder InOrder Stream NonBlockingStream),
    ];
    assert_eq!(counts, [28, 3, 3, 2, 4, 2, 2, 2, 3, 4, 4]);
    assert!(match Argument::Scalar(1) {
        Argument::Scalar(bits) => bits == 1,
        Argument::Array(_) => false,
    });
    assert_eq!(("leak".parse(), Code::Leak.severity()), (Ok(Code::Leak), Severity::Warning));
    assert!(Code::Busy.is_catchable() && !Code::Limit.is_catchable());
    assert_eq!(Unavailable("none".into()).to_string(), "none");
}

fn config() -> Config {
    let settings = Settings {
        cleanup: CleanupPolicy::Wait,
        leaf_limit: 8,
        tracking: Tracking::Whole,
        coherence: Coherence::Single,
        allocator: AllocatorKind::FirstFit,
        launch_blocking: false,
        locking: Locking::Ordered,
        staging_size: 64 << 10,
        schedule: 0,
    };
    let limits = Limits {
        statements: 1_000_000_000,
        call_depth: 10_000,
        threads: 1024,
        live_commands: 2_000_000,
        allocation_bytes: 1 << 30,
        data_bytes: 2 << 30,
        kernel_iterations: 1 << 24,
        findings: 1000,
    };
    let device = DeviceSpec {
        name: "gpu0".into(),
        memory: 1 << 30,
        reports_memory: true,
        heap: 4 << 20,
        bandwidth: 500_000_000_000,
        link_bandwidth: 16_000_000_000,
        peer_bandwidth: 50_000_000_000,
        launch_latency: 5_000,
        concurrent_kernels: 4,
        copy_engines: 2,
        target: Default::default(),
    };
    let defaults = Config::default();
    assert_eq!((&settings, &limits, &device), (&defaults.settings, &defaults.limits, &defaults.devices[0]));
    Config { settings, devices: vec![device, DeviceSpec::named("gpu1")], limits, record: true }
}

async fn use_buffers(host: &Host, queue: &Queue, options: &Options) -> Result<Vec<Option<u32>>> {
    let kernel = Kernel::parse_alone("kernel add(a: u32, y: read_write u32) { y[i] += a; }").unwrap().built_in();
    assert_eq!(&*kernel.name, "add");
    let (array, last): (Memory, Memory) =
        (host.array_from(Element::U32, 2, |index| index as u32)?, host.array(Element::U32, 2, 0)?);
    let buffer = host.buffer_from(&array.all(), true)?;
    host.name_memory(&buffer, &"y".into());
    host.set_final_data(&buffer, &last.all())?;
    host.launch(queue, &kernel, &[Argument::Scalar(5), Argument::Array(buffer.all())], Some([2, 1, 1]), options)
        .await?;
    let task = async |host: Host, accessors: Vec<Slice>| host.store(&accessors[0], 0, Some(1)).await;
    host.host_task(queue, &[(buffer.all(), Mode::ReadWrite)], options, task).await?;
    let accessor: Accessor = host.host_accessor(&buffer.all(), Mode::Read).await?;
    assert_eq!((host.load(accessor.slice(), 1).await?, buffer.label()), (Some(6), "`y`".into()));
    host.end_accessor(accessor).await;
    host.destroy(&buffer).await?;
    host.destroy(&host.buffer(Element::F32, 1, None)?).await?;
    host.read(&last.all()).await
}

async fn use_streams(host: &Host, options: &Options) -> Result<()> {
    let (gpu, peer) = (DeviceId(0), DeviceId(1));
    let (stream, event): (Queue, ReusableEvent) = (host.queue(gpu, QueueKind::Stream), host.event(gpu));
    assert_eq!((stream.device(), stream.kind()), (gpu, QueueKind::Stream));
    host.set_peer_access(gpu, peer, true).await?;
    host.set_heap_size(gpu, host.heap_size(gpu) / 2)?;
    assert_eq!(host.device(gpu).heap, 2 << 20);

    let (far, pinned) = (host.malloc_device(peer, Element::U32, 4).await?, host.malloc_host(Element::U32, 4).await?);
    let shared = host.malloc_shared(gpu, Element::U32, 4).await?;
    let half = far.all().slice(2..4).unwrap().cast(Element::I32);
    assert_eq!((half.len(), half.range(), half.element(), half.is_empty()), (2, 2..4, Element::I32, false));
    assert_eq!((half.memory().id(), half.memory().kind()), (far.id(), far.kind()));
    let filled: Command = host.fill(&stream, &far.all(), 7, options).await?;
    host.copy(&stream, &pinned.all(), &far.all(), options).await?;
    host.prefetch(&stream, &shared.all(), options).await?;
    host.barrier(&stream, options).await?;
    host.record(&stream, &event).await?;
    let default_stream = host.default_stream(gpu);
    host.wait_event(&default_stream, &host.awaited_record(&event)).await?;
    host.wait(&event.latest().unwrap()).await?;
    assert!(host.done(&filled).await && host.elapsed(&filled, &event.latest().unwrap())? > 0);
    host.read_each(&pinned.all(), |word| assert_eq!(word, Some(7))).await?;

    let pooled = host.malloc_async(&stream, Element::F32, 4).await?;
    host.free_async(&stream, &pooled.all(), options).await?;
    host.wait_queue(&stream).await?;
    host.synchronize(gpu).await?;
    host.free_sync(gpu, &shared.all()).await?;
    host.free(&pinned.all()).await?;
    host.free(&far.all()).await?;
    let Finding { code, line, column, related_lines, message, commands } = *host.free(&far.all()).await.unwrap_err();
    assert_eq!((code, line, column, related_lines, commands), (Code::DoubleFree, 0u32, None, vec![0u32], vec![]));
    assert!(message.contains("already freed"));
    let MemoryReport { total, free, cached, largest_free, estimated } = host.memory_report(gpu);
    assert_eq!((free, cached, largest_free, estimated), (total, 0, total, false));
    Ok(())
}

#[test]
fn every_call_and_struct_is_as_it_was() {
    let program = async |host: Host| {
        let options = Options { after: Vec::new(), name: None, cost: None, fail: false };
        let values = use_buffers(&host, &host.queue(DeviceId(0), QueueKind::OutOfOrder), &options).await?;
        use_streams(&host, &options).await?;
        let mutex: Mutex = host.mutex();
        let thread: Thread = host.spawn(async move |host| {
            host.lock(&mutex).await;
            host.work_for(1_000_000).await?;
            host.unlock(&mutex)
        })?;
        host.join(&thread).await;
        assert!(thread.id() != host.thread_id() && host.now() > 1_000_000);
        host.print(format!("{values:?}")).await;
        Err(Box::new(Finding::new(Code::Assertion, 3, "stop").related(4)))
    };
    let report = pollster::block_on(dagscope::run(config(), BackendKind::Cpu, program)).unwrap();
    assert!(report.has_errors());
    let Report {
        format,
        backend,
        finished,
        simulated_ns,
        output,
        findings,
        commands,
        syncs,
        forgotten,
        graph,
        devices,
    } = report;
    assert_eq!((format, &*backend, finished, &*output[0]), (1, "cpu", false, "[Some(1), Some(6)]"));
    let last = findings.last().unwrap();
    assert_eq!((last.code, last.line, &last.related_lines[..], &*last.message), (Code::Assertion, 3, &[4][..], "stop"));
    assert_eq!((commands.unwrap().len() as u64, syncs.unwrap()[0].line), (graph.commands, 0u32));
    assert!(simulated_ns > 1_000_000 && forgotten.is_none() && devices[1].peak_bytes == 256);

    let Diagnostic { code, span, message, help } = Kernel::parse_alone("kernel").unwrap_err().with_help("name it");
    assert_eq!((code, span.end, help.as_deref()), (Code::Syntax, 6, Some("name it")), "{message}");
}
