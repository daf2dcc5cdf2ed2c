//! Every call, without its prefix. Each argument is a 32-bit word, and a struct comes as its address.
//!
//! The parameters' names choose how the trace shows them: see `trace.rs`.

use super::api::Api;
use super::copies::{Block, Transfer};
use super::error::{CallResult, require_flags};
use super::graphs::NodeType;
use super::streams::Blocking::{No, Yes};
use std::pin::Pin;

type Run = for<'a, 'b> fn(&'a Api<'b>, &'a [u32]) -> Pin<Box<dyn Future<Output = CallResult> + 'a>>;

pub struct Entry {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
    pub run: Run,
}

macro_rules! calls {
    ($api:ident; $($name:ident($($parameter:ident),*) => $body:expr;)*) => {
        &[$(Entry {
            name: stringify!($name),
            parameters: &[$(stringify!($parameter)),*],
            run: |$api, arguments| Box::pin(async move {
                let &[$($parameter),*] = arguments else { unreachable!("the import's signature is the entry's") };
                let _ = &$api;
                $body
            }),
        }),*]
    };
}

pub const SHARED: &[&[Entry]] = &[DEVICES, STREAMS, MEMORY, COPIES, KERNELS, GRAPHS, GRAPH_QUERIES, EXECUTABLES];

const DEVICES: &[Entry] = calls! { api;
    GetLastError() => api.last_error(true);
    PeekAtLastError() => api.last_error(false);
    GetDeviceCount(out) => api.give(out, api.devices().count() as u32);
    GetDevice(out) => api.give(out, api.device().0);
    SetDevice(device) => api.set_device(device);
    ChooseDevice(out, _wanted) => api.give(out, 0_u32);
    GetDeviceProperties(out, device, out_attributes) => api.give_properties(out, device, out_attributes);
    DeviceGetAttribute(out, attribute, device) => api.give_attribute(out, attribute, device);
    DeviceGetPCIBusId(out, room, device) => api.give_bus_id(out, room, device);
    DeviceSynchronize() => api.synchronize_device().await;
    ThreadSynchronize() => api.synchronize_device().await;
    DeviceReset() => api.reset_device().await;
    ThreadExit() => api.reset_device().await;
    SetDeviceFlags(flags) => api.set_device_flags(flags);
    GetDeviceFlags(out) => api.give_device_flags(out);
    DeviceGetLimit(out, limit) => api.give(out, api.limit(limit)?);
    DeviceSetLimit(limit, bytes) => api.set_limit(limit, bytes);
    DeviceGetCacheConfig(out) => api.give_cache_preference(out);
    DeviceSetCacheConfig(preference) => api.set_cache_preference(preference);
    DeviceGetSharedMemConfig(out) => api.give(out, super::devices::FOUR_BYTE_BANKS);
    DeviceSetSharedMemConfig(banks) => require_flags(banks, 3);
    DeviceCanAccessPeer(out, device, peer) => api.give_can_access(out, device, peer);
    DeviceEnablePeerAccess(peer, flags) => api.set_peer_access(peer, flags, true).await;
    DeviceDisablePeerAccess(peer) => api.set_peer_access(peer, 0, false).await;
    DeviceGetP2PAttribute(out, attribute, device, peer) => api.give_peer_attribute(out, attribute, device, peer);
    DriverGetVersion(out) => api.give_version(out);
    RuntimeGetVersion(out) => api.give_version(out);
    // The timeline is always recording.
    ProfilerStart() => Ok(());
    ProfilerStop() => Ok(());
};

const STREAMS: &[Entry] = calls! { api;
    StreamCreate(out) => api.create_stream(out, 0, 0);
    StreamCreateWithFlags(out, flags) => api.create_stream(out, flags, 0);
    StreamCreateWithPriority(out, flags, priority) => api.create_stream(out, flags, priority as i32);
    StreamDestroy(stream) => api.destroy_stream(stream);
    StreamSynchronize(stream) => api.synchronize_stream(stream).await;
    StreamQuery(stream) => api.query_stream(stream).await;
    StreamWaitEvent(stream, event, flags) => api.wait_for_event(stream, event, flags).await;
    StreamGetFlags(stream, out) => api.give_stream_flags(stream, out);
    StreamGetPriority(stream, out) => api.give(out, api.queue(stream)?.priority());
    StreamGetDevice(stream, out) => api.give(out, api.queue(stream)?.device().0);
    StreamGetId(stream, out) => api.give(out, u64::from(api.queue(stream)?.id().0));
    DeviceGetStreamPriorityRange(out_least, out_greatest) => api.give_priorities(out_least, out_greatest);
    StreamAddCallback(stream, function, data, flags) => api.add_callback(stream, function, data, flags).await;
    LaunchHostFunc(stream, function, data) => api.submit(stream, api.host_function([function, data])?).await;
    EventCreate(out) => api.create_event(out, 0);
    EventCreateWithFlags(out, flags) => api.create_event(out, flags);
    EventDestroy(event) => api.destroy_event(event);
    EventRecord(event, stream) => api.record_event(event, stream, 0).await;
    EventRecordWithFlags(event, stream, flags) => api.record_event(event, stream, flags).await;
    EventQuery(event) => api.query_event(event).await;
    EventSynchronize(event) => api.synchronize_event(event).await;
    EventElapsedTime(out, start, end) => api.give_elapsed(out, start, end).await;
};

const MEMORY: &[Entry] = calls! { api;
    Malloc(out, bytes) => api.malloc(out, bytes.into()).await;
    MallocPitch(out, out_pitch, width, height) => api.malloc_pitched(out, out_pitch, width, height.into()).await;
    Malloc3D(out, extent) => api.malloc_3d(out, extent).await;
    MallocHost(out, bytes) => api.malloc_pinned(out, bytes, 0).await;
    HostAlloc(out, bytes, flags) => api.malloc_pinned(out, bytes, flags).await;
    MallocManaged(out, bytes, flags) => api.malloc_managed(out, bytes, flags).await;
    Free(pointer) => api.free(pointer).await;
    FreeHost(pointer) => api.free_pinned(pointer).await;
    HostRegister(pointer, bytes, flags) => api.register(pointer, bytes, flags);
    HostUnregister(pointer) => api.unregister(pointer).await;
    HostGetDevicePointer(out, pointer, flags) => api.give_mapped(out, pointer, flags);
    HostGetFlags(out, pointer) => api.give_pinned_flags(out, pointer);
    MemGetInfo(out_free, out_total) => api.give_memory_report(out_free, out_total);
    PointerGetAttributes(out, pointer) => api.give_pointer_attributes(out, pointer);
    GetSymbolAddress(out, symbol) => api.give(out, api.symbol(symbol)?.start);
    GetSymbolSize(out, symbol) => api.give(out, api.symbol(symbol)?.len() as u32);
    MemPrefetchAsync(pointer, bytes, device, stream) => api.prefetch(pointer, bytes, device, stream).await;
    MemAdvise(pointer, bytes, advice, device) => api.advise(pointer, bytes, advice, device);
    MemRangeGetAttribute(out, room, attribute, pointer, bytes) => api.give_advice(out, room, attribute, pointer, bytes);
    StreamAttachMemAsync(stream, pointer, bytes, flags) => api.attach(stream, pointer, bytes, flags);
    MallocAsync(out, bytes, stream) => api.malloc_in_stream(out, bytes, None, stream).await;
    MallocFromPoolAsync(out, bytes, pool, stream) => api.malloc_in_stream(out, bytes, Some(pool), stream).await;
    FreeAsync(pointer, stream) => api.free_in_stream(pointer, stream).await;
    DeviceGetDefaultMemPool(out, device) => api.give(out, api.default_pool(api.device_at(device)?));
    DeviceGetMemPool(out, device) => api.give(out, api.current_pool(api.device_at(device)?));
    DeviceSetMemPool(device, pool) => api.choose_pool(device, pool);
    MemPoolCreate(out, parameters) => api.create_pool(out, parameters);
    MemPoolDestroy(pool) => api.destroy_pool(pool);
    MemPoolSetAttribute(pool, attribute, data) => api.set_pool_attribute(pool, attribute, data);
    MemPoolGetAttribute(pool, attribute, out) => api.give_pool_attribute(pool, attribute, out);
    MemPoolTrimTo(pool, bytes) => api.pool(pool).map(|mut pool| pool.trim(bytes.into()));
};

const COPIES: &[Entry] = calls! { api;
    Memcpy(to, from, bytes, kind) => api.copy(Transfer::line(to, from, bytes, kind), 0, Yes).await;
    MemcpyAsync(to, from, bytes, kind, stream) => api.copy(Transfer::line(to, from, bytes, kind), stream, No).await;
    MemcpyPeer(to, device, from, peer, bytes) => api.copy(api.between(to, device, from, peer, bytes)?, 0, Yes).await;
    MemcpyPeerAsync(to, device, from, peer, bytes, stream) =>
        api.copy(api.between(to, device, from, peer, bytes)?, stream, No).await;
    Memcpy2D(to, to_pitch, from, from_pitch, width, height, kind) =>
        api.copy(Transfer::rows([to, to_pitch], [from, from_pitch], width, height, kind), 0, Yes).await;
    Memcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, stream) =>
        api.copy(Transfer::rows([to, to_pitch], [from, from_pitch], width, height, kind), stream, No).await;
    Memcpy3D(parameters) => api.copy(api.read(parameters)?, 0, Yes).await;
    Memcpy3DAsync(parameters, stream) => api.copy(api.read(parameters)?, stream, No).await;
    MemcpyToSymbol(symbol, from, bytes, offset, kind) =>
        api.copy(api.copy_to_symbol(symbol, from, bytes, offset, kind)?, 0, Yes).await;
    MemcpyToSymbolAsync(symbol, from, bytes, offset, kind, stream) =>
        api.copy(api.copy_to_symbol(symbol, from, bytes, offset, kind)?, stream, No).await;
    MemcpyFromSymbol(to, symbol, bytes, offset, kind) =>
        api.copy(api.copy_from_symbol(to, symbol, bytes, offset, kind)?, 0, Yes).await;
    MemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, stream) =>
        api.copy(api.copy_from_symbol(to, symbol, bytes, offset, kind)?, stream, No).await;
    Memset(pointer, value, bytes) => api.fill(Block::rows(pointer, bytes, 1), [bytes, 1, 1], (value, 1), 0, Yes).await;
    MemsetAsync(pointer, value, bytes, stream) =>
        api.fill(Block::rows(pointer, bytes, 1), [bytes, 1, 1], (value, 1), stream, No).await;
    Memset2D(pointer, pitch, value, width, height) =>
        api.fill(Block::rows(pointer, pitch, height), [width, height, 1], (value, 1), 0, Yes).await;
    Memset2DAsync(pointer, pitch, value, width, height, stream) =>
        api.fill(Block::rows(pointer, pitch, height), [width, height, 1], (value, 1), stream, No).await;
    Memset3D(pitched, value, extent) =>
        api.fill(Block::whole(api.read(pitched)?), api.read(extent)?, (value, 1), 0, Yes).await;
    Memset3DAsync(pitched, value, extent, stream) =>
        api.fill(Block::whole(api.read(pitched)?), api.read(extent)?, (value, 1), stream, No).await;
};

const KERNELS: &[Entry] = calls! { api;
    LaunchKernel(kernel, grid, block, arguments, shared, stream) =>
        api.launch([kernel, grid, block, arguments, shared, stream], false).await;
    LaunchCooperativeKernel(kernel, grid, block, arguments, shared, stream) =>
        api.launch([kernel, grid, block, arguments, shared, stream], true).await;
    FuncGetAttributes(out, kernel) => api.give_kernel_attributes(out, kernel);
    FuncSetAttribute(kernel, attribute, value) => api.set_kernel_attribute(kernel, attribute, value);
    // Neither caches nor wider banks are simulated.
    FuncSetCacheConfig(kernel, preference) => api.function(kernel).and(require_flags(preference, 3));
    FuncSetSharedMemConfig(kernel, banks) => api.function(kernel).and(require_flags(banks, 3));
    OccupancyMaxActiveBlocksPerMultiprocessor(out, kernel, threads, shared) =>
        api.give(out, api.resident_blocks(&api.function(kernel)?, api.device(), threads, shared)?);
    OccupancyMaxPotentialBlockSize(out_blocks, out_threads, kernel, shared, most) =>
        api.give_best_block(out_blocks, out_threads, kernel, shared, most);
};

const GRAPHS: &[Entry] = calls! { api;
    StreamBeginCapture(stream, mode) => api.begin_capture(stream, mode);
    StreamEndCapture(stream, out) => api.end_capture(stream, out);
    StreamIsCapturing(stream, out) => api.give_capture(stream, out, [0; 4]);
    StreamGetCaptureInfo(stream, out, out_id, out_graph, out_last, out_count) =>
        api.give_capture(stream, out, [out_id, out_graph, out_last, out_count]);
    StreamUpdateCaptureDependencies(stream, after, count, flags) => api.redirect_capture(stream, after, count, flags);
    ThreadExchangeStreamCaptureMode(out) => api.exchange_capture_mode(out);
    GraphCreate(out, flags) => require_flags(flags, 0).and_then(|()| api.create_graph(out));
    GraphClone(out, graph) => api.clone_graph(out, graph);
    GraphDestroy(graph) => api.destroy_graph(graph).await;
    GraphAddKernelNode(out, graph, after, count, parameters) =>
        api.add_node([out, graph, after, count], api.kernel_node(parameters)?);
    GraphAddMemcpyNode(out, graph, after, count, parameters) =>
        api.add_node([out, graph, after, count], api.copy_operation(api.read(parameters)?)?);
    GraphAddMemcpyNode1D(out, graph, after, count, to, from, bytes, kind) =>
        api.add_node([out, graph, after, count], api.copy_operation(Transfer::line(to, from, bytes, kind))?);
    GraphAddMemcpyNodeToSymbol(out, graph, after, count, symbol, from, bytes, offset, kind) =>
        api.add_node([out, graph, after, count], api.copy_operation(api.copy_to_symbol(symbol, from, bytes, offset, kind)?)?);
    GraphAddMemcpyNodeFromSymbol(out, graph, after, count, to, symbol, bytes, offset, kind) =>
        api.add_node([out, graph, after, count], api.copy_operation(api.copy_from_symbol(to, symbol, bytes, offset, kind)?)?);
    GraphAddMemsetNode(out, graph, after, count, parameters) =>
        api.add_node([out, graph, after, count], api.fill_node(parameters)?);
    GraphAddHostNode(out, graph, after, count, parameters) =>
        api.add_node([out, graph, after, count], api.host_function(api.read(parameters)?)?);
    GraphAddEmptyNode(out, graph, after, count) => api.add_node([out, graph, after, count], api.empty_node());
    GraphAddChildGraphNode(out, graph, after, count, child) => api.add_child([out, graph, after, count], child);
    GraphAddEventRecordNode(out, graph, after, count, event) =>
        api.add_node([out, graph, after, count], api.event_node(event, NodeType::EventRecord)?);
    GraphAddEventWaitNode(out, graph, after, count, event) =>
        api.add_node([out, graph, after, count], api.event_node(event, NodeType::WaitEvent)?);
    GraphAddMemAllocNode(out, graph, after, count, parameters) =>
        api.add_allocation([out, graph, after, count], parameters).await;
    GraphAddMemFreeNode(out, graph, after, count, pointer) =>
        api.add_node([out, graph, after, count], api.free_node(pointer)?);
    GraphDestroyNode(node) => api.destroy_node(node);
    GraphAddDependencies(graph, after, data, count) => api.set_edges(graph, [after, data], count, true);
    GraphRemoveDependencies(graph, after, data, count) => api.set_edges(graph, [after, data], count, false);
    GraphKernelNodeSetParams(node, parameters) => api.set_node(None, node, api.kernel_node(parameters)?);
    GraphMemcpyNodeSetParams(node, parameters) => api.set_node(None, node, api.copy_operation(api.read(parameters)?)?);
    GraphMemcpyNodeSetParams1D(node, to, from, bytes, kind) =>
        api.set_node(None, node, api.copy_operation(Transfer::line(to, from, bytes, kind))?);
    GraphMemsetNodeSetParams(node, parameters) => api.set_node(None, node, api.fill_node(parameters)?);
    GraphHostNodeSetParams(node, parameters) => api.set_node(None, node, api.host_function(api.read(parameters)?)?);
};

const GRAPH_QUERIES: &[Entry] = calls! { api;
    GraphGetNodes(graph, out, out_count) => api.give_nodes(graph, out, out_count, false);
    GraphGetRootNodes(graph, out, out_count) => api.give_nodes(graph, out, out_count, true);
    GraphGetEdges(graph, out_from, out_to, out_count) => api.give_edges(graph, out_from, out_to, out_count);
    GraphNodeGetType(node, out) => api.give(out, api.note(node)?.kind as u32);
    GraphNodeGetDependencies(node, out, out_count) => api.give_neighbours(node, out, out_count, true);
    GraphNodeGetDependentNodes(node, out, out_count) => api.give_neighbours(node, out, out_count, false);
    GraphDebugDotPrint(graph, out) => api.give_drawing(graph, out);
    GraphNodeFindInClone(out, node, graph) => api.find_in_clone(out, node, graph);
    GraphChildGraphNodeGetGraph(node, out) => api.give_parameters(node, out, NodeType::Graph);
    GraphKernelNodeGetParams(node, out) => api.give_parameters(node, out, NodeType::Kernel);
    GraphMemcpyNodeGetParams(node, out) => api.give_parameters(node, out, NodeType::Memcpy);
    GraphMemsetNodeGetParams(node, out) => api.give_parameters(node, out, NodeType::Memset);
    GraphHostNodeGetParams(node, out) => api.give_parameters(node, out, NodeType::Host);
};

const EXECUTABLES: &[Entry] = calls! { api;
    GraphInstantiate(out, graph, flags) => api.instantiate(out, graph, flags);
    GraphInstantiateWithFlags(out, graph, flags) => api.instantiate(out, graph, flags);
    GraphUpload(exec, stream) => api.exec(exec).and(api.queue(stream)).map(drop);
    GraphLaunch(exec, stream) => api.launch_graph(exec, stream).await;
    GraphExecDestroy(exec) => api.destroy_exec(exec).await;
    GraphExecUpdate(exec, graph, out) => api.update_exec(exec, graph, out);
    GraphExecKernelNodeSetParams(exec, node, parameters) =>
        api.set_node(Some(exec), node, api.kernel_node(parameters)?);
    GraphExecMemcpyNodeSetParams(exec, node, parameters) =>
        api.set_node(Some(exec), node, api.copy_operation(api.read(parameters)?)?);
    GraphExecMemcpyNodeSetParams1D(exec, node, to, from, bytes, kind) =>
        api.set_node(Some(exec), node, api.copy_operation(Transfer::line(to, from, bytes, kind))?);
    GraphExecMemsetNodeSetParams(exec, node, parameters) => api.set_node(Some(exec), node, api.fill_node(parameters)?);
    GraphExecHostNodeSetParams(exec, node, parameters) =>
        api.set_node(Some(exec), node, api.host_function(api.read(parameters)?)?);
    GraphNodeSetEnabled(exec, node, enabled) => api.set_enabled(exec, node, enabled != 0);
    GraphNodeGetEnabled(exec, node, out) => api.give_enabled(exec, node, out);
};

pub const HIP_ONLY: &[Entry] = calls! { api;
    Init(flags) => require_flags(flags, 0);
    DeviceGet(out, device) => api.give(out, api.device_at(device)?.0);
    DeviceGetName(out, room, device) => api.give_text(out, room, &api.device_name(api.device_at(device)?));
    DeviceTotalMem(out, device) => api.give(out, api.total_memory(api.device_at(device)?));
    HostMalloc(out, bytes, flags) => api.malloc_pinned(out, bytes, flags).await;
    HostFree(pointer) => api.free_pinned(pointer).await;
    MemcpyWithStream(to, from, bytes, kind, stream) =>
        api.copy(Transfer::line(to, from, bytes, kind), stream, Yes).await;
    MemsetD16(pointer, value, count) => api.fill_elements(pointer, (value, 2), count, 0, Yes).await;
    MemsetD32(pointer, value, count) => api.fill_elements(pointer, (value, 4), count, 0, Yes).await;
    MemsetD32Async(pointer, value, count, stream) => api.fill_elements(pointer, (value, 4), count, stream, No).await;
};
