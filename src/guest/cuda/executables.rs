//! Instantiating, updating and launching graphs, and the memory that they own.

use super::api::Api;
use super::error::{CallResult, Status, require, require_flags};
use super::graphs::NodeType;
use super::memory::Origin;
use super::operation::{Note, Operation};
use crate::log::MemoryKind;
use crate::model::{Code, DeviceId, Name};
use crate::runtime::capture::{Executable, NodeIndex};
use std::cell::RefCell;
use std::rc::Rc;

type Shared = Rc<RefCell<Executable<Note>>>;

/// Where the parameters of an allocating node hold its device, its size and its result.
const DEVICE_AT: usize = 3;
const BYTES_AT: usize = 8;
const POINTER_AT: u32 = 9;

pub struct Exec {
    executable: Shared,
    /// The graph that it came from, whose handles name its nodes.
    graph: u32,
    pub name: Option<Name>,
}

impl Api<'_> {
    pub fn exec(&self, exec: u32) -> CallResult<Shared> {
        let found = self.session().execs.get(&exec).map(|exec| exec.executable.clone());
        let why = || format!("the graph is not from `{}GraphInstantiate`, or has been destroyed", self.spelling);
        found.map_or_else(|| Status::InvalidValue.because(why()), Ok)
    }

    pub fn node_in_exec(&self, exec: u32, node: u32) -> CallResult<(Shared, NodeIndex)> {
        let (executable, (graph, index)) = (self.exec(exec)?, self.place_of(node)?);
        require(self.session().execs[&exec].graph == graph, "the node is not in the graph that was instantiated")?;
        Ok((executable, index))
    }

    pub fn instantiate(&self, out: u32, graph: u32, flags: u32) -> CallResult {
        self.check_out(out)?;
        require_flags(flags, 0xf)?;
        let (template, name) = (self.template(graph)?, self.name_at(out));
        let label = self.session().graphs[&graph].name.clone().or(name.clone());
        let Some(executable) = self.host.instantiate(&mut template.borrow_mut(), label.as_ref()) else {
            return Status::InvalidValue.because("the graph's edges form a cycle");
        };
        let handle = self.session().new_handle();
        self.session().execs.insert(handle, Exec { executable: Rc::new(RefCell::new(executable)), graph, name });
        self.give(out, handle)
    }

    pub async fn launch_graph(&self, exec: u32, stream: u32) -> CallResult {
        let (executable, queue) = (self.exec(exec)?, self.queue(stream)?);
        let why = format!("a launch of a graph cannot be captured. Use `{}GraphAddChildGraphNode`", self.spelling);
        self.forbid_in(&queue, &why)?;
        let is_elsewhere = |note: &Note| note.kernel.as_ref().is_some_and(|(device, _)| *device != queue.device());
        if executable.borrow().nodes().any(|node| is_elsewhere(&node.note)) {
            let message =
                "Dagscope runs a graph on the device of its stream, and this one has another device's kernels";
            return self.fatal(Code::Unsupported, message);
        }
        Ok(self.host.launch_graph(&queue, &executable).await?)
    }

    pub async fn destroy_exec(&self, exec: u32) -> CallResult {
        let executable = self.exec(exec)?;
        self.session().execs.remove(&exec);
        let owns_memory = executable.borrow().nodes().any(|node| node.note.memory.is_some());
        let latest = executable.borrow().latest_launch();
        drop(executable);
        if let Some(launch) = latest.filter(|_| owns_memory) {
            self.wait_in_call(&launch).await?;
        }
        self.free_unowned_graph_memory().await
    }

    pub fn update_exec(&self, exec: u32, graph: u32, out: u32) -> CallResult {
        self.check_out(out)?;
        let (executable, template) = (self.exec(exec)?, self.template(graph)?);
        let (result, why) = match executable.borrow_mut().update(&template.borrow()) {
            Ok(()) => return self.give(out, [0_u32; 3]),
            Err(false) => (2_u32, "the graph has other nodes or edges than the one that was instantiated"),
            Err(true) => (3, "a node is of another type than the one that was instantiated"),
        };
        self.give(out, [result, 0, 0])?;
        Status::GraphExecUpdateFailure.because(format!("{why}. Instantiate it afresh"))
    }

    fn switchable(&self, exec: u32, node: u32) -> CallResult<(Shared, NodeIndex)> {
        let can_switch = matches!(self.note(node)?.kind, NodeType::Kernel | NodeType::Memcpy | NodeType::Memset);
        require(can_switch, "only a kernel, a copy or a fill can be disabled")?;
        self.node_in_exec(exec, node)
    }

    pub fn set_enabled(&self, exec: u32, node: u32, enabled: bool) -> CallResult {
        let (executable, index) = self.switchable(exec, node)?;
        executable.borrow_mut().set_enabled(index, enabled);
        Ok(())
    }

    pub fn give_enabled(&self, exec: u32, node: u32, out: u32) -> CallResult {
        let (executable, index) = self.switchable(exec, node)?;
        self.give(out, u32::from(executable.borrow().is_enabled(index)))
    }

    /// The address is the same in every launch, so the memory is taken now, and kept as long as any graph has it.
    pub async fn allocating_node(&self, out: u32, device: DeviceId, bytes: u32) -> CallResult<Operation> {
        let owner = Rc::new(());
        let origin = Origin::Graph(Rc::downgrade(&owner));
        let address = self.allocate(out, MemoryKind::Device(device), bytes.into(), origin).await?;
        let mut operation = Operation::new(NodeType::MemAlloc, self.label_for("alloc", address), Vec::new(), &[]);
        operation.note.memory = Some(owner);
        Ok(operation)
    }

    pub async fn add_allocation(&self, place: [u32; 4], parameters: u32) -> CallResult {
        self.check_new_node(place)?;
        let words: [u32; 10] = self.read(parameters)?;
        let (out, device) = (parameters + 4 * POINTER_AT, self.device_at(words[DEVICE_AT])?);
        self.add_node(place, self.allocating_node(out, device, words[BYTES_AT]).await?)
    }

    pub fn free_node(&self, pointer: u32) -> CallResult<Operation> {
        require(self.give_up_graph_memory(pointer), "a graph can free only what a graph has allocated")?;
        Ok(Operation::new(NodeType::MemFree, self.label_for("release", pointer), Vec::new(), &[]))
    }

    /// Notes that the program has freed this memory of a graph's. False if it is no such memory.
    pub fn give_up_graph_memory(&self, pointer: u32) -> bool {
        let is_graphs = self.live_allocation(pointer).is_some_and(|it| matches!(it.origin, Origin::Graph(_)));
        self.session().freed_by_graphs.extend(is_graphs.then_some(pointer));
        is_graphs
    }

    pub async fn free_unowned_graph_memory(&self) -> CallResult {
        let freed = std::mem::take(&mut self.session().freed_by_graphs);
        for address in freed {
            let Some(allocation) = self.live_allocation(address) else { continue };
            match allocation.origin {
                Origin::Graph(owner) if owner.strong_count() == 0 => self.release(address).await?,
                Origin::Graph(_) => _ = self.session().freed_by_graphs.insert(address),
                _ => {}
            }
        }
        Ok(())
    }
}
