//! Calls of functions, methods and built-ins.

use super::forms::{form_of, home_elsewhere};
use super::{Api, Destination, Kind, Speller, Term, grouped, type_name};
use crate::lang::syntax::Arguments;
use crate::lang::{Builtin, Entry};
use crate::model::{Element, Name};

/// A call of a built-in, with its operands spelled.
pub(super) struct Call<'a> {
    pub entry: &'static Entry,
    pub receiver: Term,
    pub positional: Vec<Term>,
    pub named: Vec<(&'a str, Term)>,
}

impl Call<'_> {
    pub fn option(&self, name: &str) -> Option<&Term> {
        self.named.iter().find(|(given, _)| *given == name).map(|(_, term)| term)
    }

    pub fn argument(&self, position: usize) -> Option<&Term> {
        self.positional.get(position).or_else(|| self.option(self.entry.signature.parameters.get(position)?))
    }

    fn parameter(&self, name: &str) -> Option<&Term> {
        self.argument(self.entry.signature.parameters.iter().position(|parameter| **parameter == *name)?)
    }

    fn is_set(&self, name: &str) -> bool {
        self.option(name).is_some_and(|term| term.text != "false")
    }

    pub fn dependencies(&self) -> Vec<String> {
        let after = self.option("after").into_iter();
        after.flat_map(|term| term.items.as_deref().unwrap_or(std::slice::from_ref(term))).map(Term::value).collect()
    }

    /// The memory that it makes or works on.
    fn memory(&self, kind: fn(Element) -> Kind) -> Term {
        let element = self.parameter("T").or(self.argument(0)).map_or(Element::F32, |term| term.kind.element());
        let listed = self.parameter("n").and_then(|n| n.items.as_ref()).map(|items| items.len().to_string());
        let from_bytes = || self.option("bytes").map(|bytes| format!("{} / 4", grouped(&bytes.text)));
        let count = listed.or(self.parameter("n").map(Term::value)).or_else(from_bytes);
        Term { count, ..Term::of("", kind(element)) }
    }
}

impl<'a> Speller<'a> {
    pub(super) fn function_call(&mut self, name: &Name, arguments: &'a Arguments, destination: Destination) -> Term {
        let is_own = self.parameters.contains_key(name) || self.kernel_named(name).is_some();
        match Builtin::function_named(name).filter(|_| !is_own) {
            Some(builtin) => self.builtin(builtin.entry(), Term::default(), Some(arguments), destination),
            None => {
                let call = self.plain_call(name, arguments);
                self.note_passed(name, call.items.as_deref().unwrap_or_default());
                Term { text: call.text, ..self.results.get(name).cloned().unwrap_or_default() }
            }
        }
    }

    pub(super) fn note_passed(&mut self, function: &Name, arguments: &[Term]) {
        for (position, term) in arguments.iter().enumerate().filter(|(_, term)| term.kind != Kind::Other) {
            self.passed.insert((function.clone(), position), term.kind);
        }
    }

    /// The result's items are its arguments.
    pub(super) fn plain_call(&mut self, callee: &str, arguments: &'a Arguments) -> Term {
        let mut terms: Vec<_> =
            arguments.positional.iter().map(|each| self.expression(each, Destination::Operand)).collect();
        for (name, value) in &arguments.named {
            terms.push(Term::plain(format!("/* {}: */ {}", name.name, self.operand(value))));
        }
        let text = format!("{callee}({})", terms.iter().map(Term::value).collect::<Vec<_>>().join(", "));
        Term { items: Some(terms), ..Term::plain(text) }
    }

    pub(super) fn member(
        &mut self,
        receiver: Term,
        name: &str,
        arguments: Option<&'a Arguments>,
        destination: Destination,
    ) -> Term {
        let entry = match name {
            "wait" if receiver.kind == Kind::Queue => Some(Builtin::WaitQueue.entry()),
            "wait" => Some(Builtin::WaitEvent.entry()),
            _ => Entry::members().find(|entry| entry.name() == name),
        };
        match entry {
            Some(entry) => self.builtin(entry, receiver, arguments, destination),
            None => Term::plain(format!("{}.{name}", receiver.text)),
        }
    }

    fn builtin(
        &mut self,
        entry: &'static Entry,
        receiver: Term,
        arguments: Option<&'a Arguments>,
        destination: Destination,
    ) -> Term {
        let mut call = Call { entry, receiver, positional: Vec::new(), named: Vec::new() };
        for argument in arguments.iter().flat_map(|arguments| &arguments.positional) {
            let launched = (entry.builtin == Builtin::Launch).then(|| self.kernel_call(argument)).flatten();
            call.positional.push(launched.unwrap_or_else(|| self.expression(argument, Destination::Operand)));
        }
        for (name, value) in arguments.iter().flat_map(|arguments| &arguments.named) {
            call.named.push((&name.name, self.expression(value, Destination::Operand)));
        }
        let is_command = entry.signature.options.iter().any(|option| &**option == "after");
        if is_command && self.api == Api::Hip {
            return self.hip_command(&call, destination);
        }
        match entry.builtin {
            Builtin::Launch => self.sycl_launch(&call, destination),
            Builtin::HostTask => self.sycl_host_task(&call, destination),
            Builtin::Copy | Builtin::Fill
                if call.positional.iter().any(|term| matches!(term.kind, Kind::Buffer(_))) =>
            {
                self.sycl_buffer_command(&call, destination)
            }
            Builtin::Queue | Builtin::Stream => self.queue(&call, destination),
            Builtin::Array => self.array(&call, destination),
            Builtin::Buffer => self.buffer(&call, destination),
            Builtin::HostAccessor => self.host_accessor(&call, destination),
            Builtin::Print => {
                let values: Vec<_> = call
                    .positional
                    .iter()
                    .map(|term| term.offset.as_ref().map_or_else(|| grouped(&term.text), |offset| term.span(offset)))
                    .chain(["'\\n'".into()])
                    .collect();
                Term::plain(format!("std::cout << {}", values.join(" << ' ' << ").replace("' ' << '\\n'", "'\\n'")))
            }
            Builtin::Read | Builtin::Write | Builtin::ReadWrite | Builtin::NoInit => {
                let mode = Term::plain(entry.name());
                Term { items: Some(vec![mode]), ..call.argument(0).cloned().unwrap_or_default() }
            }
            Builtin::Free if call.argument(0).is_some_and(|memory| matches!(memory.kind, Kind::Array(_))) => {
                self.expand("= $0 = {}", &call, destination)
            }
            _ => self.by_form(&call, destination),
        }
    }

    pub(super) fn by_form(&mut self, call: &Call, destination: Destination) -> Term {
        use Builtin::*;
        let (builtin, name) = (call.entry.builtin, call.entry.name());
        if let Some(form) = form_of(builtin) {
            let term = self.expand(if self.api == Api::Sycl { form.sycl } else { form.hip }, call, destination);
            return match builtin {
                Iota | Random => Term { text: term.text, ..call.memory(Kind::Array) },
                MallocDevice | MallocHost | MallocShared | MallocAsync => {
                    Term { text: term.text, ..call.memory(Kind::Pointer) }
                }
                DefaultStream => Term::of(term.text, Kind::Queue),
                _ => term,
            };
        }
        if let Some(home) = home_elsewhere(builtin) {
            self.write(format!("// {} has no `{name}`: {home}.", self.api));
        }
        let named = call.named.iter().map(|(name, term)| format!("/* {name}: */ {}", term.value()));
        let list = call.positional.iter().map(Term::value).chain(named).collect::<Vec<_>>().join(", ");
        let receiver = call.entry.receiver.map(|_| format!("{}.", call.receiver.text)).unwrap_or_default();
        let list = if call.entry.is_field { String::new() } else { format!("({list})") };
        Term::plain(format!("{receiver}{name}{list}"))
    }

    /// Writes a pattern in the notation of [`super::forms`].
    pub(super) fn expand(&mut self, pattern: &str, call: &Call, destination: Destination) -> Term {
        if pattern.contains("context)") {
            self.note_once("`context` is the one that the queues share, as from q.get_context().");
        }
        let variable = if pattern.contains("$x") { self.variable_for(destination) } else { String::new() };
        let mut value = if matches!(destination, Destination::Discarded) { String::new() } else { variable.clone() };
        for line in pattern.lines() {
            let mut parts = line.strip_prefix("= ").unwrap_or(line).split('$');
            let mut text = parts.next().unwrap_or_default().to_owned();
            parts.for_each(|part| text += &substitute(part, call, &variable));
            if line.starts_with("= ") {
                value = text;
            } else {
                self.write(text);
            }
        }
        Term::plain(value)
    }

    fn queue(&mut self, call: &Call, destination: Destination) -> Term {
        let is_stream = call.entry.builtin == Builtin::Stream;
        let (in_order, blocking) = (is_stream || call.is_set("in_order"), is_stream && !call.is_set("non_blocking"));
        match self.api {
            Api::Sycl if blocking => self.note_once("SYCL has no default stream for this one to synchronise with."),
            Api::Hip if !in_order => {
                self.note_once("HIP has no out-of-order queue: a stream runs its commands in order.")
            }
            _ => {}
        }
        let pattern = match self.api {
            Api::Sycl if in_order => "sycl::queue $x{$0, sycl::property::queue::in_order{}};",
            Api::Sycl => "sycl::queue $x{$0};",
            Api::Hip if blocking => "hipSetDevice($0);\nhipStream_t $x; hipStreamCreate(&$x);",
            Api::Hip => "hipSetDevice($0);\nhipStream_t $x; hipStreamCreateWithFlags(&$x, hipStreamNonBlocking);",
        };
        Term::of(self.expand(pattern, call, destination).text, Kind::Queue)
    }

    fn array(&mut self, call: &Call, destination: Destination) -> Term {
        let pattern = match (call.argument(1).and_then(|n| n.items.as_ref()), call.option("fill")) {
            (Some(_), _) => "std::vector<$T> $x$1;",
            (None, Some(_)) => "std::vector<$T> $x($N, $f);",
            (None, None) => "std::vector<$T> $x($N);",
        };
        Term { text: self.expand(pattern, call, destination).text, ..call.memory(Kind::Array) }
    }

    fn buffer(&mut self, call: &Call, destination: Destination) -> Term {
        let mut buffer = call.memory(Kind::Buffer);
        let borrows = buffer.count.is_none();
        buffer.count = buffer.count.or(call.argument(0).map(Term::count));
        if self.api == Api::Hip {
            self.note_once("HIP has no buffers: the program itself allocates, copies, orders and frees.");
        }
        let pattern = match (self.api, borrows, call.option("fill")) {
            (Api::Sycl, true, _) if call.option("write_back").is_some_and(|term| term.text == "false") => {
                "sycl::buffer<$T> $x{$p0, sycl::range{$n0}};\n$x.set_write_back(false);"
            }
            (Api::Sycl, true, _) => "sycl::buffer<$T> $x{$p0, sycl::range{$n0}};",
            (Api::Sycl, false, Some(_)) => {
                "std::vector<$T> $x_data($N, $f);\nsycl::buffer<$T> $x{$x_data.begin(), $x_data.end()};"
            }
            (Api::Sycl, false, None) => "sycl::buffer<$T> $x{sycl::range{$N}};",
            (Api::Hip, true, _) => "$T *$x; hipMalloc(&$x, $b0);\nhipMemcpy($x, $p0, $b0, hipMemcpyHostToDevice);",
            (Api::Hip, false, Some(_)) => "$T *$x; hipMalloc(&$x, $B);\nhipMemsetD32($x, std::bit_cast<int>($f), $N);",
            (Api::Hip, false, None) => "$T *$x; hipMalloc(&$x, $B);",
        };
        Term { text: self.expand(pattern, call, destination).text, ..buffer }
    }

    fn host_accessor(&mut self, call: &Call, destination: Destination) -> Term {
        let buffer = call.argument(0).cloned().unwrap_or_default();
        let mode = call.argument(1).map_or("read_write", |mode| &mode.text);
        let element = buffer.kind.element();
        if self.api == Api::Hip {
            self.note_once("HIP has no host accessors: wait, copy to the host, and copy back whatever changes.");
            let pattern = "hipDeviceSynchronize();\nstd::vector<$T> $x($n0);\nhipMemcpy($x.data(), $p0, $b0, hipMemcpyDeviceToHost);";
            return Term::of(self.expand(pattern, call, destination).text, Kind::Array(element));
        }
        let name = self.variable_for(destination);
        self.write(format!(
            "sycl::host_accessor {name}{{{}}};",
            super::launch::accessor_arguments(&buffer, None, mode)
        ));
        Term::of(
            if matches!(destination, Destination::Discarded) { String::new() } else { name },
            Kind::Accessor(element),
        )
    }
}

/// `part` is what follows a `$`, up to the next.
fn substitute(part: &str, call: &Call, variable: &str) -> String {
    let argument = |digit: u8| call.argument(usize::from(digit - b'0')).cloned().unwrap_or_default();
    let dependencies = || format!("{{{}}}", call.dependencies().join(", "));
    let element = call.memory(Kind::Pointer).kind.element();
    let converted = |value: Option<&Term>| value.map(|value| value.converted(element)).unwrap_or_default();
    let (text, length) = match *part.as_bytes() {
        [b'p', digit, ..] => (argument(digit).pointer(), 2),
        [b'n', digit, ..] => (argument(digit).count(), 2),
        [b'b', digit, ..] => (argument(digit).bytes(), 2),
        [digit @ b'0'..=b'9', ..] => (argument(digit).value(), 1),
        [b'r', ..] => (call.receiver.text.clone(), 1),
        [b'x', ..] => (variable.into(), 1),
        [b'f', ..] => (converted(call.option("fill").or(call.argument(1))), 1),
        [b'T', ..] => (type_name(element).into(), 1),
        [b'N', ..] => (call.memory(Kind::Pointer).count(), 1),
        [b'B', ..] => (call.option("bytes").map_or_else(|| call.memory(Kind::Pointer).bytes(), Term::value), 1),
        [b'a' | b'A', ..] if call.option("after").is_none() => (String::new(), 1),
        [b'a', ..] => (format!(", {}", dependencies()), 1),
        [b'A', ..] => (dependencies(), 1),
        _ => unreachable!("no pattern has `${part}`"),
    };
    text + &part[length..]
}
