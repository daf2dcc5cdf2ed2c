//! Kernel launches, and the limits that each must keep.

use super::api::Api;
use super::attributes::{MOST_IN_BLOCK, MOST_IN_GRID, MOST_THREADS, most_shared_bytes};
use super::devices::HEAP_LIMIT;
use super::error::{CallResult, Spelling, Status, require};
use super::graphs::NodeType;
use super::operation::Operation;
use super::registration::Function;
use crate::guest::device::{Entry, Launch};
use crate::model::DeviceId;
use crate::runtime::capture::Step;
use crate::runtime::{GuestLaunch, Submission};
use bytemuck::{Pod, Zeroable};

/// What stands between `<<<` and `>>>`.
#[derive(Clone, Copy)]
pub struct Configuration {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub stream: u32,
}

/// As `KernelNodeParams` lays it out.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Request {
    kernel: u32,
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    arguments: u32,
    extra: u32,
}

fn product(sides: [u32; 3]) -> u64 {
    sides.iter().fold(1, |product: u64, &side| product.saturating_mul(side.into()))
}

impl Api<'_> {
    pub async fn launch(
        &self,
        [kernel, grid, block, arguments, shared, stream]: [u32; 6],
        cooperative: bool,
    ) -> CallResult {
        let (queue, grid, block) = (self.queue(stream)?, self.read(grid)?, self.read(block)?);
        if queue.device() != self.device() {
            let [ours, theirs] = [self.device(), queue.device()].map(|device| self.host.device(device).name);
            return Status::InvalidResourceHandle.because(format!(
                "the stream belongs to {theirs}, and the current device is {ours}. Call `{}SetDevice` first",
                self.spelling
            ));
        }
        let request = Request { kernel, grid, block, shared_bytes: shared, arguments, extra: 0 };
        let operation = self.kernel_operation(request, cooperative).inspect_err(|_| self.break_capture_of(&queue))?;
        self.submit(stream, operation).await
    }

    pub fn kernel_node(&self, parameters: u32) -> CallResult<Operation> {
        self.kernel_operation(self.read(parameters)?, false)
    }

    /// The arguments are copied now, whenever the kernel runs.
    fn kernel_operation(&self, request: Request, cooperative: bool) -> CallResult<Operation> {
        let Request { grid, block, shared_bytes, .. } = request;
        let (function, device) = (self.function(request.kernel)?, self.device());
        self.check_shape(&function, device, &request)?;
        if cooperative {
            self.check_all_resident(&function, device, &request)?;
        }
        let info = self.describe(&function)?;
        require(request.arguments != 0 || info.parameters.is_empty(), "the kernel's arguments are missing")?;
        let (mut packed, mut values) = (vec![0; info.argument_bytes as usize], Vec::new());
        for (parameter, pointer) in
            info.parameters.iter().zip(self.read_list(request.arguments, info.parameters.len() as u32)?)
        {
            let bytes = self.call.read_bytes(pointer, parameter.size)?;
            packed[parameter.offset as usize..][..bytes.len()].copy_from_slice(&bytes);
            values.push(bytes);
        }
        self.introduce_managed_variables(device)?;
        let launch = Launch {
            entry: Entry::Named(function.name.to_string()),
            label: info.label.clone(),
            arguments: packed,
            grid,
            block,
            dynamic_shared: shared_bytes,
            cooperative,
            heap_bytes: self.context().limits.get(&HEAP_LIMIT).map(|&bytes| bytes.into()),
        };
        let kernel = self.kernels().kernel(&self.host, device, launch)?;
        let launch = GuestLaunch { name: info.label.clone(), grid, block, buffers: Vec::new(), kernel };
        let (steps, parameters) =
            (vec![Step::Submit(Submission::GuestLaunch(launch))], bytemuck::cast::<_, [u32; 10]>(request));
        let mut operation = Operation::new(NodeType::Kernel, info.label.clone(), steps, &parameters);
        operation.note.kernel = Some((device, values.into()));
        Ok(operation)
    }

    fn check_shape(&self, function: &Function, device: DeviceId, request: &Request) -> CallResult {
        let Request { grid, block, shared_bytes, .. } = *request;
        let too_large =
            if self.spelling == Spelling::Hip { Status::InvalidConfiguration } else { Status::InvalidValue };
        require(!grid.contains(&0), "the grid has no blocks. Round up when you divide the work by the block's size")?;
        require(!block.contains(&0), "a block has no threads")?;
        if product(block) > MOST_THREADS.into() {
            let threads = product(block);
            return too_large
                .because(format!("a block has at most {MOST_THREADS} threads, and this asks for {threads}"));
        }
        for (what, sides, limits) in [("block", block, MOST_IN_BLOCK), ("grid", grid, MOST_IN_GRID)] {
            if let Some(axis) = (0..3).find(|&axis| sides[axis] > limits[axis]) {
                let (name, side, limit) = (["x", "y", "z"][axis], sides[axis], limits[axis]);
                return too_large.because(format!("a {what}'s {name} is at most {limit}, and this asks for {side}"));
            }
        }
        let (fixed, most) = (self.describe(function)?.shared_bytes, most_shared_bytes(&self.host.device(device)));
        if fixed > most {
            return Status::InvalidValue
                .because(format!("a block has at most {most} bytes of shared memory, not {fixed}"));
        }
        let most = self.most_dynamic_bytes(function, device)?.min(most - fixed);
        if shared_bytes > most {
            return Status::InvalidValue.because(format!(
                "this kernel may have {most} bytes of dynamic shared memory, and this asks for {shared_bytes}. \
                 `{}FuncSetAttribute` can raise that",
                self.spelling
            ));
        }
        Ok(())
    }

    /// Blocks that wait for each other must all be on the device at once.
    fn check_all_resident(&self, function: &Function, device: DeviceId, request: &Request) -> CallResult {
        let each = self.resident_blocks(function, device, product(request.block) as u32, request.shared_bytes)?;
        let most = self.host.device(device).kernel.multiprocessors.saturating_mul(each.into());
        match product(request.grid) {
            blocks if blocks <= most => Ok(()),
            blocks => Status::CooperativeLaunchTooLarge
                .because(format!("the device holds {most} such blocks at once, and the grid has {blocks}")),
        }
    }
}
