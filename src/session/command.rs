//! The seam for commands, which the core's own go through too.

use clap::ArgMatches;

use super::state::Session;
use crate::config::OptionGroup;
use crate::model::summary::Status;
use crate::support::error::{Error, Result};
use crate::support::seams::Seams;

pub struct Command {
    pub name: &'static str,
    /// What the overview lists it under.
    pub heading: &'static str,
    add_flags: fn(clap::Command) -> clap::Command,
    run: Box<Run>,
}

type Run = dyn Fn(&ArgMatches, &mut Session) -> clap::error::Result<Result<Status>> + Send + Sync;

impl Command {
    /// The doc comment of `Args` is the line that says what it does.
    pub fn new<Args: clap::Args + 'static>(
        name: &'static str,
        run: fn(Args, &mut Session) -> Result<Status>,
    ) -> Self {
        let run = move |matches: &ArgMatches, session: &mut Session| {
            Ok(run(Args::from_arg_matches(matches)?, session))
        };
        Self { name, heading: "Commands", add_flags: Args::augment_args, run: Box::new(run) }
    }

    pub fn under(self, heading: &'static str) -> Self {
        Self { heading, ..self }
    }

    pub fn named(name: &str, seams: Seams) -> Option<&'static Self> {
        seams.all::<Self>().find(|command| command.name == name)
    }

    /// With the flags that features add to it.
    pub fn grammar(&self, seams: Seams) -> clap::Command {
        let plain = (self.add_flags)(clap::Command::new(self.name));
        self.option_groups(seams).fold(plain, |command, group| (group.add_flags)(command))
    }

    pub fn writes_reports(&self) -> bool {
        self.grammar(Seams::default()).get_arguments().any(|flag| flag.get_id() == "junit")
    }

    pub fn run(&self, matches: &ArgMatches, session: &mut Session) -> Result<Status> {
        let mut groups = self.option_groups(session.seams);
        let read =
            groups.try_for_each(|group| (group.read_flags)(matches, &mut session.typed_options));
        read.and_then(|()| (self.run)(matches, session))
            .map_err(|error| Error::Failed(error.to_string()))?
    }

    fn option_groups(&self, seams: Seams) -> impl Iterator<Item = &'static OptionGroup> {
        seams.all::<OptionGroup>().filter(|group| group.commands.contains(&self.name))
    }
}
