//! A scenario against the program that someone is working on: its results, or one case to debug.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use machine::keys::Script;
use machine::{Config, KeySource, Limits};

use super::golden::{Goldens, StoredGoldens};
use super::outcome::Suite;
use super::spec::{Happening, Scenario};
use super::state::Addresses;
use super::submission::{Submission, Workshop};
use super::{call, plan};
use crate::session::{Launch, Target};
use crate::storage::Storage;

impl Scenario {
    /// Runs every case. `files` are a program's modules; with none, it is the scenario's `program`.
    /// A failed build is the result's `build_error`.
    pub fn check(
        &self,
        storage: &dyn Storage,
        files: &[PathBuf],
        options: &assembler::Options,
    ) -> Result<Suite> {
        let submission = self.submission(storage, files)?;
        let workshop = Workshop::new(storage, self, options.clone())?;
        let built = plan::guarded(|| workshop.build(&submission, self));
        let store = &StoredGoldens(storage);
        let goldens =
            Goldens { store, updates: false, keeps_pictures: true, writes_differences: false };
        let cases = self.cases.iter().enumerate();
        let cases = cases
            .map(|(index, case)| plan::run_case(storage, case, index, &built, goldens))
            .collect();
        Ok(Suite::new(0, submission.name(), 0, cases, built.err()))
    }

    /// The case with that index, for `Debugger::launch`: its keys, starting values, files and devices.
    pub fn launch_case(
        &self,
        storage: &dyn Storage,
        files: &[PathBuf],
        options: &assembler::Options,
        index: usize,
    ) -> Result<Launch> {
        let case = self.cases.get(index).context("there is no such case")?;
        let built = Workshop::new(storage, self, options.clone())?
            .build(&self.submission(storage, files)?, self)?;
        let mut keys = Script::default();
        for phase in &case.phases {
            phase.keys.iter().for_each(|more| keys.append(more));
            phase.run_for.into_iter().for_each(|time| keys.append_wait(time));
        }
        let (routine, recording) = (case.call.clone(), case.recording.clone());
        let launch = built.launch_with(&case.settings);
        Ok(Launch {
            built: Some(built.program),
            keys,
            settings: case.phases[0].settings.clone(),
            check: routine.as_ref().map(|_| false),
            config: Config { keys: KeySource::Live, limits: Limits::default(), ..launch.config },
            preparation: Some(Arc::new(move |machine, symbols| {
                for (step, happening) in recording.iter().flatten() {
                    match happening {
                        Happening::Input(input) => machine.schedule(*step, *input),
                        Happening::Keys(keys) => machine.type_keys(keys.clone()),
                        Happening::Close => {}
                    }
                }
                let addresses = Addresses::new(symbols, machine.cpu());
                routine.iter().try_for_each(|call| call::enter_alone(call, &addresses, machine))
            })),
            ..launch
        })
    }

    pub fn has_own_program(&self, storage: &dyn Storage) -> bool {
        Submission::own(storage, self).is_ok()
    }

    fn submission(&self, storage: &dyn Storage, files: &[PathBuf]) -> Result<Submission> {
        match files {
            [] => Submission::own(storage, self),
            _ => Ok(Submission::Trusted(Target::Files(files.to_vec()))),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::path::Path;

    use super::*;
    use crate::debugger::Debugger;

    const SOURCE: &str = "org 100h\nmov ah, 1\nint 21h\nret\ndouble: add ax, ax\nret";
    const CASES: &str = "[[case]]\nkeys = 'x'\nexpect.screen = 'x'
        [[case]]\ncall = { label = 'double', registers.ax = 21 }\nexpect.registers.ax = 43";

    #[test]
    fn a_case_runs_in_the_debugger_as_it_was_checked() {
        let files = [PathBuf::from("a.asm")];
        let storage = BTreeMap::from([(files[0].clone(), SOURCE.into())]);
        let scenario = Scenario::parse(&storage, Path::new("s.toml"), CASES.as_bytes()).unwrap();
        let suite = scenario.check(&storage, &files, &Default::default()).unwrap();
        assert_eq!(Vec::from_iter(suite.cases.iter().map(|case| case.passed)), [true, false]);

        let [typed, called] = [0, 1].map(|index| {
            let launch = scenario.launch_case(&storage, &files, &Default::default(), index);
            let mut debugger = Debugger::launch(&storage, &launch.unwrap()).unwrap();
            debugger.command("continue").unwrap();
            assert!(debugger.finish_motion().is_some());
            debugger
        });
        assert_eq!(typed.machine().screen_text(), "x\n");
        assert_eq!(called.machine().cpu().regs.ax(), 42);
        assert!(called.outcome().0.machine().final_halt().is_some());
    }
}
