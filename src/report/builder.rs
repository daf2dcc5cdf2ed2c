//! Gathers a report from events as they come. It keeps no `History`, so that a summary's memory stays flat.

use super::{Command, Dependency, Device, FORMAT, Forgotten, Graph, Report, ReportedFinding, Sync, Transfer};
use crate::log::{CommandInfo, CommandKind, Event, LiveNodes, Names, Object, RunSummary};
use crate::model::{CommandId, DeviceSpec, FileName, Finding, Line, MIB, Name, TargetKey};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::fmt::Write;
use strum::IntoEnumIterator;

/// A wait lists the live nodes only while there are no more than this.
const LISTED_NODES: usize = 1000;
/// Past this, the oldest commands and waits go.
const HISTORY_BYTES: usize = 512 * MIB as usize;

/// Past this many entries, the names that no listed command uses go.
const KEPT_NAMES: usize = 1 << 23;

/// The memory or event that a command is about, whose name may come later.
#[derive(Debug)]
struct Subject {
    object: Object,
    ends_label: bool,
}

#[derive(Debug)]
pub struct Builder {
    report: Report,
    summary: bool,
    /// Set if the program has several files, and each line must then name its own.
    main_file: Option<Name>,
    /// In order of id.
    commands: VecDeque<(Command, Option<Subject>)>,
    syncs: VecDeque<Sync>,
    live: LiveNodes<()>,
    names: Names,
    /// The few kinds and verbs, so that a million commands share them.
    words: FxHashSet<Name>,
    scratch: String,
    history_bytes: usize,
}

impl Builder {
    /// A summary leaves out the commands and the waits.
    pub fn new(backend: impl ToString, summary: bool) -> Self {
        let (output, findings, graph, devices) = Default::default();
        let (format, backend, commands, syncs, forgotten) = (FORMAT, backend.to_string(), None, None, None);
        let (finished, simulated_ns) = (false, 0);
        let report = Report {
            format,
            backend,
            finished,
            simulated_ns,
            output,
            error_output: Vec::new(),
            exit_status: None,
            findings,
            commands,
            syncs,
            forgotten,
            graph,
            devices,
        };
        let (commands, syncs, live, names, words, scratch) = Default::default();
        Builder { report, summary, main_file: None, commands, syncs, live, names, words, scratch, history_bytes: 0 }
    }

    /// For a program of several files: each line gets its `file` beside it.
    #[must_use]
    pub fn naming_files(self, main_file: Name) -> Self {
        Builder { main_file: Some(main_file), ..self }
    }

    pub fn observe(&mut self, event: &Event) {
        if !self.summary {
            self.live.observe(event, |_| ());
            self.names.observe(event);
            self.limit_names();
        }
        match event {
            Event::Began { devices, .. } => self.begin(devices),
            Event::Ended(summary) => self.end(summary),
            Event::Printed { text, .. } => self.report.output.push(text.clone()),
            Event::Found(finding) => self.add_finding(finding),
            Event::PrintedError { text, .. } => self.report.error_output.push(text.clone()),
            Event::Exited { status } => self.report.exit_status = Some(*status),
            _ if self.summary => {}

            Event::Submitted(info) => self.add_command(info),
            Event::Launched(launch) => {
                self.update(launch.command, |entry| entry.launch = Some(Box::new(launch.figures)));
            }
            Event::Started { command, time_ns, .. } => self.update(*command, |entry| entry.start_ns = Some(*time_ns)),
            Event::Finished { command, time_ns, .. } => self.update(*command, |entry| entry.end_ns = Some(*time_ns)),

            Event::WaitEnded { kind, site, .. } if kind.is_explicit() => self.add_sync(site.line),
            _ => {}
        }
    }

    pub fn finish(mut self) -> Report {
        let commands = self.commands.into_iter().map(|(mut command, subject)| {
            if let Some(Subject { object, ends_label }) = subject {
                let name = self.names.label(object);
                command.memory = matches!(object, Object::Memory(_)).then(|| name.clone());
                if ends_label {
                    command.label = format!("{} {name}", command.label).into();
                }
            }
            command
        });
        if !self.summary {
            self.report.commands = Some(commands.collect());
            self.report.syncs = Some(self.syncs.into());
        }
        self.report
    }

    fn begin(&mut self, devices: &[DeviceSpec]) {
        let describe = |DeviceSpec { name, memory, target, .. }: &DeviceSpec| Device {
            name: name.clone(),
            capacity: *memory,
            peak_bytes: 0,
            final_bytes: 0,
            target: TargetKey::iter().map(|key| (key.to_string(), target.get(key))).collect(),
            target_origin: TargetKey::iter().map(|key| (key.to_string(), target.provenance(key).to_string())).collect(),
        };
        self.report.devices = devices.iter().map(describe).collect();
    }

    fn end(&mut self, summary: &RunSummary) {
        let RunSummary { finished, simulated_ns, commands, peak_nodes, final_nodes, .. } = *summary;
        (self.report.finished, self.report.simulated_ns) = (finished, simulated_ns);
        self.report.graph = Graph { commands, peak_nodes, final_nodes };
        for (device, used) in self.report.devices.iter_mut().zip(&summary.devices) {
            (device.peak_bytes, device.final_bytes) = (used.peak_bytes, used.final_bytes);
        }
    }

    fn word(&mut self, text: impl std::fmt::Display) -> Name {
        self.scratch.clear();
        write!(self.scratch, "{text}").expect("a string takes any text");
        if let Some(word) = self.words.get(self.scratch.as_str()) {
            return word.clone();
        }
        let word: Name = self.scratch.as_str().into();
        self.words.insert(word.clone());
        word
    }

    fn limit_names(&mut self) {
        if self.names.entries() >= KEPT_NAMES {
            let listed: FxHashSet<Object> =
                self.commands.iter().filter_map(|(_, subject)| Some(subject.as_ref()?.object)).collect();
            self.names.retain(|object| listed.contains(&object));
        }
    }

    fn file_of(&self, line: Line) -> Option<Name> {
        line.file.map(FileName::text).or_else(|| self.main_file.clone())
    }

    fn add_finding(&mut self, Finding { code, line, column, related_lines, message, .. }: &Finding) {
        self.report.findings.push(ReportedFinding {
            code: *code,
            severity: code.severity(),
            line: line.number,
            file: self.file_of(*line),
            column: *column,
            related_lines: related_lines.iter().map(|line| line.number).collect(),
            related_files: related_lines
                .iter()
                .map(|&line| self.file_of(line))
                .collect::<Option<_>>()
                .unwrap_or_default(),
            message: message.clone(),
        });
    }

    fn add_command(&mut self, info: &CommandInfo) {
        let (bytes, transfer) = match info.kind {
            CommandKind::Copy(ref copy) => {
                let route = if copy.route.is_staged() { "staged" } else { "direct" };
                let transfer = Transfer {
                    from: self.names.place(copy.from).clone(),
                    to: self.names.place(copy.to).clone(),
                    route,
                };
                (Some(copy.bytes), Some(Box::new(transfer)))
            }
            CommandKind::Alloc { bytes, .. } => (Some(bytes), None),
            _ => (None, None),
        };
        let (words, object) = info.kind.wording();
        let subject = object.map(|object| Subject { object, ends_label: info.name.is_none() });
        let command = Command {
            id: info.id.0,
            kind: self.word(&info.kind),
            label: info.name.clone().unwrap_or_else(|| self.word(words)),
            line: info.site.line.number,
            file: self.file_of(info.site.line),
            library_line: info.site.library_line,
            device: self.names.place(info.place).clone(),
            start_ns: None,
            end_ns: None,
            deps: info.edges.iter().map(|edge| Dependency { on: edge.on.0, cause: edge.cause }).collect(),
            memory: None,
            bytes,
            transfer,
            launch: None,
        };
        self.history_bytes += command_bytes(&command);
        let position = self.commands.iter().rposition(|(earlier, _)| earlier.id < command.id);
        self.commands.insert(position.map_or(0, |before| before + 1), (command, subject));
        while self.history_bytes > HISTORY_BYTES
            && let Some((oldest, _)) = self.commands.pop_front()
        {
            self.history_bytes -= command_bytes(&oldest);
            self.forgotten().commands += 1;
        }
    }

    fn add_sync(&mut self, line: Line) {
        let live_count = self.live.iter().len();
        let live = (live_count <= LISTED_NODES).then(|| self.live.iter().map(|(id, ())| id.0).collect());
        let sync = Sync { line: line.number, file: self.file_of(line), live_count, live };
        self.history_bytes += sync_bytes(&sync);
        self.syncs.push_back(sync);
        while self.history_bytes > HISTORY_BYTES
            && let Some(oldest) = self.syncs.pop_front()
        {
            self.history_bytes -= sync_bytes(&oldest);
            self.forgotten().syncs += 1;
        }
    }

    fn forgotten(&mut self) -> &mut Forgotten {
        self.report.forgotten.get_or_insert_default()
    }

    fn update(&mut self, command: CommandId, change: impl FnOnce(&mut Command)) {
        if let Ok(position) = self.commands.binary_search_by_key(&command.0, |(entry, _)| entry.id) {
            change(&mut self.commands[position].0);
        }
    }
}

fn command_bytes(command: &Command) -> usize {
    size_of::<Command>() + size_of_val(command.deps.as_slice()) + command.label.len()
}

fn sync_bytes(sync: &Sync) -> usize {
    size_of::<Sync>() + sync.live.as_deref().map_or(0, size_of_val)
}
