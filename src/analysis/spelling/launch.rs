//! Kernels, host tasks, and the other commands of a queue.

use super::calls::Call;
use super::{Api, Destination, Kind, Speller, Term, grouped, type_name};
use crate::kernel::{Kernel, Parameter, ParameterKind};
use crate::lang::syntax::{Expression, ExpressionKind, Suffix};
use crate::lang::{Builtin, Span};
use crate::model::Mode;

/// What follows the name of an accessor of `buffer`.
pub(super) fn accessor_arguments(buffer: &Term, handler: Option<&str>, mode: &str) -> String {
    let slice = buffer.offset.as_ref().map(|offset| format!("sycl::range{{{}}}, sycl::id{{{offset}}}", buffer.count()));
    let mode = match mode.parse() {
        Ok(Mode::Read) => "sycl::read_only",
        Ok(Mode::Write) => "sycl::write_only",
        Ok(Mode::ReadWrite) => "sycl::read_write",
        Ok(Mode::NoInit) => "sycl::write_only, sycl::no_init",
        Err(_) => mode,
    };
    [Some(&*buffer.text), handler, slice.as_deref(), Some(mode)].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// A launch's size along each axis, and its workgroup if the kernel declares one.
struct Geometry {
    over: Vec<String>,
    workgroup: [u32; 3],
    is_declared: bool,
}

impl<'a> Speller<'a> {
    pub(super) fn kernel_named(&self, name: &str) -> Option<&'a Kernel> {
        let mut own = self.program.code.kernels.iter().filter(|compiled| !compiled.in_library);
        own.find(|compiled| *compiled.signature.name == *name).map(|compiled| &*compiled.kernel)
    }

    pub(super) fn kernel_declaration(&mut self, span: Span) {
        let kernels = &self.program.code.kernels;
        let Some(compiled) = kernels.iter().find(|compiled| !compiled.in_library && compiled.span == span) else {
            return;
        };
        let declare = |Parameter { name, kind }: &Parameter| match (kind, self.api) {
            (ParameterKind::Scalar(element), _) => format!("{} {name}", type_name(*element)),
            (ParameterKind::Array(_), Api::Sycl) => format!("auto {name}"),
            (ParameterKind::Array(array), Api::Hip) => {
                format!("{}{} *{name}", if array.mode.writes() { "" } else { "const " }, type_name(array.element))
            }
        };
        let (prefix, item) = if self.api == Api::Sycl { ("", Some("auto item".into())) } else { ("__global__ ", None) };
        let list: Vec<String> = item.into_iter().chain(compiled.kernel.parameters.iter().map(declare)).collect();
        self.write(format!("{prefix}void {}({});", compiled.signature.name, list.join(", ")));
    }

    /// `k(args)` as its name, with its arguments for items.
    pub(super) fn kernel_call(&mut self, expression: &'a Expression) -> Option<Term> {
        let ExpressionKind::Suffixed(base, suffixes) = &expression.kind else { return None };
        let (ExpressionKind::Variable(name), [Suffix::Call(arguments)]) = (&base.kind, &suffixes[..]) else {
            return None;
        };
        let kernel = self.kernel_named(name);
        let named = kernel.iter().flat_map(|kernel| kernel.parameters.iter().skip(arguments.positional.len()));
        let named = named.filter_map(|parameter| arguments.named.iter().find(|(name, _)| name.name == parameter.name));
        let values = arguments.positional.iter().chain(named.map(|(_, value)| value));
        let items = values.map(|value| self.expression(value, Destination::Operand)).collect();
        Some(Term { items: Some(items), ..Term::plain(&**name) })
    }

    /// Each argument of a launch, with its parameter if the kernel is known.
    fn launched(&self, call: &Call) -> (String, Vec<(Term, Option<&'a Parameter>)>, Geometry) {
        let Term { text: name, items, .. } = call.argument(0).cloned().unwrap_or_default();
        let kernel = self.kernel_named(&name);
        let parameters = (0..).map(|position| kernel.and_then(|kernel| kernel.parameters.get(position)));
        let typed = |(term, parameter): (Term, Option<&'a Parameter>)| match parameter.map(|parameter| parameter.kind) {
            Some(ParameterKind::Scalar(element)) => (Term::plain(term.converted(element)), parameter),
            _ => (term, parameter),
        };
        let arguments: Vec<_> = items.into_iter().flatten().zip(parameters).map(typed).collect();
        let is_written =
            |parameter: &Parameter| matches!(parameter.kind, ParameterKind::Array(array) if array.mode.writes());
        let written = arguments.iter().find(|(_, parameter)| parameter.is_some_and(is_written));
        let over = match call.option("over") {
            Some(over) => over.items.as_deref().unwrap_or(std::slice::from_ref(over)).iter().map(Term::value).collect(),
            None => vec![written.map_or_else(|| "count".into(), |(term, _)| term.count())],
        };
        let module = kernel.and_then(|kernel| kernel.module(&self.program.devices[0].target).ok());
        let (workgroup, is_declared) =
            module.map_or(([256, 1, 1], false), |module| (module.workgroup, module.declares_workgroup));
        (name, arguments, Geometry { over, workgroup, is_declared })
    }

    /// `q.submit(...)`, with `body` inside its command group.
    fn submit(&mut self, call: &Call, destination: Destination, body: impl FnOnce(&mut Self)) -> Term {
        let event = (!matches!(destination, Destination::Discarded)).then(|| self.variable_for(destination));
        let declaration = event.as_ref().map(|event| format!("auto {event} = ")).unwrap_or_default();
        self.write(format!("{declaration}{}.submit([&](sycl::handler &cgh) {{", call.receiver.text));
        self.indented(|speller| {
            call.dependencies().iter().for_each(|event| speller.write(format!("cgh.depends_on({event});")));
            body(speller);
        });
        self.write("});");
        Term::plain(event.unwrap_or_default())
    }

    /// A command's operand, through an accessor called after `name` if it is a buffer.
    fn accessed(&mut self, term: &Term, name: &str, mode: Mode) -> String {
        if !matches!(term.kind, Kind::Buffer(_)) {
            return term.pointer();
        }
        self.write(format!(
            "sycl::accessor {name}_acc{{{}}};",
            accessor_arguments(term, Some("cgh"), &mode.to_string())
        ));
        format!("{name}_acc")
    }

    pub(super) fn sycl_launch(&mut self, call: &Call, destination: Destination) -> Term {
        let (name, arguments, Geometry { over, workgroup, is_declared }) = self.launched(call);
        self.submit(call, destination, |speller| {
            let mut list = String::from("item");
            for (position, (term, parameter)) in arguments.iter().enumerate() {
                list += ", ";
                list += &match parameter {
                    Some(Parameter { name, kind: ParameterKind::Array(array) }) => {
                        speller.accessed(term, name, array.mode)
                    }
                    _ => speller.accessed(term, &format!("a{position}"), Mode::ReadWrite),
                };
            }
            // SYCL's last axis is the one that varies fastest.
            let range = |sizes: &[String]| {
                format!("sycl::range{{{}}}", sizes.iter().rev().cloned().collect::<Vec<_>>().join(", "))
            };
            let group: Vec<_> = workgroup.iter().take(over.len()).map(u32::to_string).collect();
            let range = if is_declared {
                format!("sycl::nd_range{{{}, {}}}", range(&over), range(&group))
            } else {
                range(&over)
            };
            speller.write(format!("cgh.parallel_for({range}, [=](auto item) {{ {name}({list}); }});"));
        })
    }

    pub(super) fn sycl_host_task(&mut self, call: &Call, destination: Destination) -> Term {
        let Some((function, arguments)) = call.positional.split_first() else { return Term::default() };
        self.submit(call, destination, |speller| {
            let operand = |(position, term): (usize, &Term)| match term
                .items
                .iter()
                .flatten()
                .next()
                .and_then(|mode| mode.text.parse().ok())
            {
                Some(mode) => speller.accessed(term, &format!("a{position}"), mode),
                None => term.value(),
            };
            let list: Vec<_> = arguments.iter().enumerate().map(operand).collect();
            speller.write(format!("cgh.host_task([=] {{ {}({}); }});", function.text, list.join(", ")));
        })
    }

    pub(super) fn sycl_buffer_command(&mut self, call: &Call, destination: Destination) -> Term {
        let [to, from] = [0, 1].map(|position| call.argument(position).cloned().unwrap_or_default());
        self.submit(call, destination, |speller| {
            let target = speller.accessed(&to, "to", Mode::NoInit);
            let command = match call.entry.builtin {
                Builtin::Fill => format!("cgh.fill({target}, {});", from.converted(to.kind.element())),
                _ => format!("cgh.copy({}, {target});", speller.accessed(&from, "from", Mode::Read)),
            };
            speller.write(command);
        })
    }

    /// HIP's commands take no dependencies and give no event, so both are calls of their own.
    pub(super) fn hip_command(&mut self, call: &Call, destination: Destination) -> Term {
        let stream = &call.receiver.text;
        call.dependencies().iter().for_each(|event| self.write(format!("hipStreamWaitEvent({stream}, {event}, 0);")));
        match (call.entry.builtin, call.positional.split_first()) {
            (Builtin::Launch, _) => self.hip_launch(call),
            (Builtin::HostTask, Some((function, arguments))) => {
                let list = arguments.iter().map(Term::value).collect::<Vec<_>>().join(", ");
                self.write(format!("hipLaunchHostFunc({stream}, {}, pack({list}));", function.text));
            }
            _ => drop(self.by_form(call, Destination::Discarded)),
        }
        match destination {
            Destination::Discarded => Term::default(),
            _ => self.expand("hipEvent_t $x; hipEventCreate(&$x); hipEventRecord($x, $r);", call, destination),
        }
    }

    fn hip_launch(&mut self, call: &Call) {
        let (name, arguments, Geometry { over, workgroup, is_declared }) = self.launched(call);
        if !is_declared {
            self.note_once("HIP launches whole blocks, so a kernel must skip the indices past its end.");
        }
        if arguments.iter().any(|(term, _)| matches!(term.kind, Kind::Buffer(_))) {
            self.note_once("HIP infers no order from a kernel's arguments: between streams, that takes events.");
        }
        let blocks = over.iter().zip(workgroup).map(|(size, group)| match size.parse::<u32>() {
            Ok(size) => size.div_ceil(group).to_string(),
            Err(_) if is_declared || group == 1 => format!("{} / {group}", grouped(size)),
            Err(_) => format!("({} + {}) / {group}", grouped(size), group - 1),
        });
        let grid = blocks.collect::<Vec<_>>().join(", ");
        let block = workgroup.iter().take(over.len()).map(u32::to_string).collect::<Vec<_>>().join(", ");
        let list: String = arguments.iter().map(|(term, _)| format!(", {}", term.pointer())).collect();
        self.write(format!(
            "hipLaunchKernelGGL({name}, dim3({grid}), dim3({block}), 0, {}{list});",
            call.receiver.text
        ));
    }
}
