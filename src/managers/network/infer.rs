//! One run of a loaded network: a kernel for each layer, and a copy between each part and the next.

use super::partition::tensor_bytes;
use super::{Network, Networks, PipelineStage, Replica};
use crate::kernel::Kernel;
use crate::log::{BlockPurpose, Event, MemoryKind, NetworkEvent};
use crate::model::{Code, Element, Finding, WORD};
use crate::runtime::{Argument, Command, Host, Memory, Options, Queue, Result, Slice, WgslLaunch};

const DENSE: &str =
    "kernel dense(inputs: u32, outputs: u32, relu: u32, w: read f32, b: read f32, x: read f32, y: no_init f32) {
    let row = i / outputs;
    let column = i % outputs;
    var total = b[column];
    for (var k = 0u; k < inputs; k++) {
        total += x[row * inputs + k] * w[k * outputs + column];
    }
    y[i] = select(total, max(total, 0.0), relu == 1u);
}";

impl Networks {
    /// Runs the network on its least busy replica. `input` is read now; `output` is written when the event finishes.
    pub async fn infer(&self, host: &Host, network: &Network, input: &Slice, output: &Slice) -> Result<Command> {
        let widths = &network.0.widths;
        for (slice, role, width) in [(input, "input", widths[0]), (output, "output", widths[widths.len() - 1])] {
            let (label, batch) = (slice.memory().label(), network.0.batch);
            if !matches!(slice.memory().kind(), MemoryKind::Array | MemoryKind::Pinned)
                || slice.element() != Element::F32
            {
                return host
                    .fail(Code::Type, format!("a network's {role} is a host array of f32, and {label} is not one"));
            }
            if slice.len() != batch * width {
                let message = format!(
                    "the {role} is {batch} rows of {width}, so {} elements, but {label} has {}",
                    batch * width,
                    slice.len()
                );
                return host.fail(Code::InvalidValue, message);
            }
        }
        if host.skips_commands() {
            return Ok(Command::nothing());
        }
        let (last_queue, run) = self.dispatch(host, network, input, output)?;
        host.pay_for_submission(&last_queue).await.map(|()| run)
    }

    fn dispatch(&self, host: &Host, network: &Network, input: &Slice, output: &Slice) -> Result<(Queue, Command)> {
        let mut loaded = network.0.loaded.borrow_mut();
        let Some(loaded) = loaded.as_mut() else {
            return host.fail(Code::InvalidValue, format!("`{}` is not loaded. Call `load` first", network.label()));
        };
        for replica in &mut loaded.replicas {
            while replica.outstanding.pop_front_if(|run| run.is_finished()).is_some() {}
        }
        let outstanding: Vec<u32> = loaded.replicas.iter().map(|replica| replica.outstanding.len() as u32).collect();
        // A tie goes to the one that has been idle longest.
        let chosen =
            (0..).zip(&mut loaded.replicas).min_by_key(|(_, replica)| (replica.outstanding.len(), replica.last_run));
        let (number, replica) = chosen.expect("a loaded network has a replica");
        replica.stages.iter_mut().try_for_each(|stage| stage.seed(host, network))?;
        host.log(|| Event::Network(NetworkEvent::Dispatched { load: loaded.id, replica: number, outstanding }));
        let activations = allocate_activations(host, network, replica)?;
        let run = self.submit_run(host, network, replica, &activations, [input, output])?;
        loaded.runs += 1;
        replica.last_run = loaded.runs;
        replica.outstanding.push_back(run.clone());
        Ok((replica.stages[replica.stages.len() - 1].queue.clone(), run))
    }

    fn submit_run(
        &self,
        host: &Host,
        network: &Network,
        replica: &mut Replica,
        activations: &[Option<Memory>],
        [input, output]: [&Slice; 2],
    ) -> Result<Command> {
        let (mut source, mut computed) = (input.clone(), None);
        for (index, activations) in activations.iter().enumerate() {
            let stage = &replica.stages[index];

            let options = Options { after: computed.into_iter().collect(), ..Options::default() };
            let handover = host.copy_at_once(&stage.queue, &stage.input.all(), &source, &options)?;
            computed = Some(self.submit_layers(host, network, stage, activations.as_ref())?);
            source = stage.output.all();
            if let Some(before) = index.checked_sub(1) {
                replica.stages[before].handover = Some(handover);
            }
        }
        let last = &replica.stages[replica.stages.len() - 1];
        host.copy_at_once(&last.queue, output, &source, &Options::default())
    }

    /// Gives the last layer's kernel.
    fn submit_layers(
        &self,
        host: &Host,
        network: &Network,
        stage: &PipelineStage,
        activations: Option<&Memory>,
    ) -> Result<Command> {
        let parse = || Kernel::parse_alone(DENSE).expect("the dense kernel is well formed");
        let dense = self.dense.get_or_init(parse);
        let (widths, line) = (&network.0.widths, host.line());
        let narrow = |width: u64| {
            let refusal =
                |_| Box::new(Finding::new(Code::Limit, line, "the limit for a layer that runs is 2^32 values"));
            u32::try_from(width).map(Argument::Scalar).map_err(refusal)
        };
        let (mut values, mut offset, mut last) = (stage.input.all(), 0, Command::nothing());
        for (layer, [weights, biases]) in stage.layers.clone().zip(stage.tensors(network)) {
            let (len, ends_stage) = (network.0.batch * widths[layer + 1], layer + 1 == stage.layers.end);
            let between =
                activations.filter(|_| !ends_stage).and_then(|memory| memory.all().slice(offset..offset + len));
            let results = between.unwrap_or_else(|| stage.output.all());
            offset += tensor_bytes(len) / WORD;
            let relu = Argument::Scalar((layer + 2 < widths.len()).into());
            let scalars = [narrow(widths[layer])?, narrow(widths[layer + 1])?, relu];
            let arguments: Vec<Argument> =
                scalars.into_iter().chain([weights, biases, values, results.clone()].map(Argument::Array)).collect();
            let after = stage.handover.iter().filter(|_| ends_stage).cloned().collect();
            let options = Options { after, name: Some(format!("layer {}", layer + 1).into()), ..Options::default() };
            let launch = WgslLaunch { kernel: dense, arguments: &arguments, over: None };
            last = host.launch_at_once(&stage.queue, launch, &options)?;
            values = results;
        }
        activations.map(|memory| host.free_at_once(&stage.queue, memory)).transpose()?;
        Ok(last)
    }
}

/// One block for each stage that has values between its layers. No placement has counted them.
fn allocate_activations(host: &Host, network: &Network, replica: &Replica) -> Result<Vec<Option<Memory>>> {
    let mut taken: Vec<Option<Memory>> = Vec::new();
    for PipelineStage { layers, queue, .. } in &replica.stages {
        let bytes = network.shape().part(layers.clone()).activations;
        let allocate = || host.allocate_at_once(queue.device(), bytes, BlockPurpose::Activation, Some(queue));
        match (bytes > 0).then(allocate).transpose() {
            Ok(memory) => {
                memory.iter().for_each(|memory| host.name_memory(memory, &format!("{}.act", network.label()).into()));
                taken.push(memory);
            }
            Err(error) => {
                for (stage, memory) in
                    replica.stages.iter().zip(&taken).filter_map(|(stage, it)| Some((stage, it.as_ref()?)))
                {
                    host.free_at_once(&stage.queue, memory)?;
                }
                return Err(error);
            }
        }
    }
    Ok(taken)
}
