//! Which module defines each name: publics, library members and common variables.

use std::collections::{BTreeMap, HashMap};

use super::module::{Module, Unit};
use super::{MAX_ERRORS, NEAR_DATA_GROUP};
use crate::omf::{Combine, Common, Extern, GroupDef, Object, Public, SegmentDef, Target};
use crate::{BuildError, Diagnostic, Dialect};

/// A unit's index, and the index of one of its publics.
pub type Definition = (usize, usize);

#[derive(Default)]
pub struct Symbols {
    /// Keyed by the unit too, for a name that is local to it.
    exact: HashMap<(Option<usize>, String), Definition>,
    /// MASM and TASM write names in capitals, so another letter case is accepted when no name matches.
    upper_case: HashMap<String, Definition>,
    /// By name in capitals: those that count only where no other has the name.
    weak: HashMap<String, Definition>,
    aliases: HashMap<String, String>,
    duplicates: Vec<(Definition, Definition)>,
}

impl Symbols {
    /// Adds to `units` the library members that they need, then one that holds the common variables.
    pub fn resolve<'a>(
        units: &mut Vec<Unit<'a>>,
        members: Vec<Unit<'a>>,
        linker: &'a Module,
    ) -> Result<Self, BuildError> {
        let mut symbols = Self::default();
        units.iter().enumerate().for_each(|(index, unit)| symbols.define(index, &unit.object));
        symbols.pull_members(units, members);
        let object = symbols.allot_commons(units);
        symbols.define(units.len(), &object);
        units.push(Unit { module: linker, object });
        let errors: Vec<_> = symbols
            .duplicates
            .iter()
            .take(MAX_ERRORS)
            .map(|&(first, second)| duplicate(units, first, second))
            .collect();
        if errors.is_empty() { Ok(symbols) } else { Err(BuildError { errors }) }
    }

    pub fn find(&self, unit: usize, wanted: &Extern) -> Option<Definition> {
        let owner = wanted.is_local.then_some(unit);
        let other_name = || self.aliases.get(&wanted.name.to_ascii_uppercase());
        self.find_name(owner, &wanted.name).or_else(|| self.find_name(None, other_name()?))
    }

    fn find_name(&self, owner: Option<usize>, name: &str) -> Option<Definition> {
        let exact = self.exact.get(&(owner, name.to_owned()));
        let in_any_case = |names: &HashMap<_, _>| names.get(&name.to_ascii_uppercase()).copied();
        exact.copied().or_else(|| in_any_case(&self.upper_case)).or_else(|| in_any_case(&self.weak))
    }

    fn define(&mut self, unit: usize, object: &Object) {
        self.aliases.extend(
            object.aliases.iter().map(|(alias, name)| (alias.to_ascii_uppercase(), name.clone())),
        );
        for (index, public) in object.publics.iter().enumerate() {
            let definition = (unit, index);
            if public.is_weak {
                self.weak.entry(public.name.to_ascii_uppercase()).or_insert(definition);
                continue;
            }
            let first = *self
                .exact
                .entry((public.is_local.then_some(unit), public.name.clone()))
                .or_insert(definition);
            if first != definition {
                self.duplicates.push((first, definition));
            } else if !public.is_local {
                self.upper_case.entry(public.name.to_ascii_uppercase()).or_insert(definition);
            }
        }
    }

    fn pull_members<'a>(&mut self, units: &mut Vec<Unit<'a>>, members: Vec<Unit<'a>>) {
        let mut offered = Self::default();
        members
            .iter()
            .enumerate()
            .for_each(|(index, member)| offered.define(index, &member.object));
        let mut members: Vec<Option<Unit>> = members.into_iter().map(Some).collect();
        let mut unit = 0;
        while unit < units.len() {
            for index in 0..units[unit].object.externs.len() {
                let wanted = &units[unit].object.externs[index];
                if !wanted.is_local
                    && wanted.common.is_none()
                    && self.find(unit, wanted).is_none()
                    && let Some(member) =
                        offered.find(unit, wanted).and_then(|(member, _)| members[member].take())
                {
                    self.define(units.len(), &member.object);
                    units.push(member);
                }
            }
            unit += 1;
        }
    }

    /// Each common variable that nobody defines gets the largest size asked for.
    fn allot_commons(&mut self, units: &[Unit]) -> Object {
        let mut wanted: BTreeMap<(Option<usize>, &str), Common> = BTreeMap::new();
        for (index, unit) in units.iter().enumerate() {
            for symbol in &unit.object.externs {
                if let (Some(common), None) = (symbol.common, self.find(index, symbol)) {
                    let known = wanted
                        .entry((symbol.is_local.then_some(index), &symbol.name))
                        .or_insert(common);
                    *known = Common {
                        size: known.size.max(common.size),
                        is_near: known.is_near || common.is_near,
                    };
                }
            }
        }
        let mut object = Object::default();
        let mut near_segments = Vec::new();
        for (index, ((owner, name), Common { size, is_near })) in wanted.into_iter().enumerate() {
            let (segment, class, alignment, combine) = if is_near {
                ("c_common", "BSS", 2, Combine::Public)
            } else {
                ("FAR_BSS", "FAR_BSS", 16, Combine::Private)
            };
            object.segments.push(SegmentDef {
                name: segment.into(),
                class: class.into(),
                alignment,
                combine,
                length: size,
                absolute: None,
            });
            near_segments.extend(is_near.then_some(index));
            // A local one is entered under its owner, and under a name of its own here.
            let own_name = owner.map_or_else(|| name.to_owned(), |owner| format!("{name}@{owner}"));
            if owner.is_some() {
                self.exact.insert((owner, name.to_owned()), (units.len(), index));
            }
            object.publics.push(Public {
                name: own_name,
                is_local: owner.is_some(),
                is_weak: false,
                group: is_near.then_some(0),
                base: Target::Segment(index),
                offset: 0,
            });
        }
        object.groups.push(GroupDef { name: NEAR_DATA_GROUP.into(), segments: near_segments });
        object
    }
}

fn duplicate(units: &[Unit], (first, _): Definition, (second, public): Definition) -> Diagnostic {
    let name = &units[second].object.publics[public].name;
    let earlier = units[first].blame_label(Diagnostic::default(), name);
    let line = earlier.line.map(|line| format!(":{line}")).unwrap_or_default();
    let error = Diagnostic::error(format!(
        "`{name}` is already defined in {}{line}",
        earlier.file.unwrap_or_default()
    ));
    let (export, import) = match units[second].module.dialect().unwrap_or_default() {
        Dialect::Nasm => ("global", "extern"),
        _ => ("public", "extrn"),
    };
    units[second].blame_label(error, name).with_fix(format!(
        "keep it `{export}` in one module and make it `{import}` in the others, or rename one"
    ))
}
