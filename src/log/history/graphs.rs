//! The templates that a program captures, and which commands each launch of one made.

use super::{History, State, SubIndex};
use crate::log::{Event, GraphEvent, GraphId, GraphTemplate, Step};
use crate::model::{CommandId, Name};
use std::ops::RangeInclusive;

/// One launch of a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaunchGroup {
    pub step: Step,
    pub graph: GraphId,
    pub name: Name,
    pub number: u32,
    commands: RangeInclusive<CommandId>,
}

#[derive(Debug, Default)]
pub(super) struct Graphs {
    templates: Vec<(Step, GraphTemplate)>,
    launches: Vec<LaunchGroup>,
    template_nodes: usize,
}

impl SubIndex for Graphs {
    fn push(&mut self, step: Step, event: &Event) {
        match event {
            Event::Graph(GraphEvent::Made(template)) => {
                self.template_nodes += template.nodes.len();
                self.templates.push((step, (**template).clone()));
            }
            Event::Graph(GraphEvent::Launched(launch)) => {
                let all = || launch.commands.iter().chain(&launch.ties).copied();
                let (graph, name, number) = (launch.graph, launch.name.clone(), launch.number);
                let group = |(first, last)| LaunchGroup { step, graph, name, number, commands: first..=last };
                self.launches.extend(all().min().zip(all().max()).map(group));
            }
            _ => {}
        }
    }

    fn forget_before(&mut self, first_step: Step) {
        self.launches.retain(|launch| launch.step > first_step);
        self.templates.retain(|(step, _)| *step > first_step);
        self.template_nodes = self.templates.iter().map(|(_, template)| template.nodes.len()).sum();
    }

    fn bytes(&self) -> usize {
        const NODE: usize = 96;
        size_of_val(&self.launches[..]) + size_of_val(&self.templates[..]) + self.template_nodes * NODE
    }
}

impl History {
    /// The launch of a template that made a command, if one did.
    pub fn launch_group(&self, command: CommandId) -> Option<&LaunchGroup> {
        let launches = &self.graphs.launches;
        let found = launches.get(launches.partition_point(|launch| *launch.commands.end() < command))?;
        found.commands.contains(&command).then_some(found)
    }

    pub fn template(&self, graph: GraphId) -> Option<&GraphTemplate> {
        self.graphs.templates.iter().map(|(_, template)| template).rfind(|template| template.id == graph)
    }
}

impl<'a> State<'a> {
    /// The newest template, until anything is next launched from one.
    pub fn unlaunched_template(self) -> Option<&'a GraphTemplate> {
        let Graphs { templates, launches, .. } = &self.history().graphs;
        let (made, template) = templates[..templates.partition_point(|(made, _)| *made <= self.step())].last()?;
        let next_launch = launches.get(launches.partition_point(|launch| launch.step < *made));
        next_launch.is_none_or(|launch| launch.step > self.step()).then_some(template)
    }
}
