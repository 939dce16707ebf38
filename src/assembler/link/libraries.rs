//! The libraries that modules ask for with `INCLUDELIB`.

use std::path::Path;

use super::Module;
use crate::files::{Files, Reader};
use crate::{BuildError, Diagnostic, Options, omf};

/// How many different names are looked for.
const MAX_LIBRARIES: usize = 64;
pub const MISSING_LIBRARY: &str = "cannot find the library";

/// Adds to `modules` the libraries that they name, from `dir` or the include folders. One that is
/// not found is only warned of, since the program may need nothing from it.
pub fn add_libraries(
    modules: &mut Vec<Module>,
    files: &dyn Files,
    dir: &Path,
    options: &Options,
) -> Result<(), BuildError> {
    let reader = Reader::new(files, options);
    let mut known: Vec<String> = modules.iter().map(|module| module.name.to_lowercase()).collect();
    let limit = known.len() + MAX_LIBRARIES;
    for index in 0..modules.len() {
        for name in wanted_by(&modules[index]) {
            let last = name.rsplit(['/', '\\', ':']).next().unwrap_or(&name);
            let extension = if last.contains('.') { "" } else { ".lib" };
            let spellings = [format!("{name}{extension}"), format!("{last}{extension}")];
            let key = spellings[1].to_lowercase();
            if known.contains(&key) || known.len() >= limit {
                continue;
            }
            known.push(key);
            let dirs = || std::iter::once(dir).chain(options.include_dirs.iter().map(|own| &**own));
            match spellings.iter().find_map(|name| dirs().find_map(|dir| reader.find(dir, name))) {
                Some(found) => modules.push(Module::read(files, &found.path, options)?),
                None => {
                    let warning =
                        Diagnostic::warning(format!("{MISSING_LIBRARY} `{}`", spellings[1]))
                            .in_file(&modules[index].name)
                            .with_fix("put it beside the source, or name its folder with -I");
                    modules[index].warnings.push(warning);
                }
            }
        }
    }
    Ok(())
}

fn wanted_by(module: &Module) -> Vec<String> {
    if let Some(object) = &module.object {
        return object.libraries.clone();
    }
    let objects = omf::read(&module.bytes).ok().filter(|(_, is_library)| !is_library);
    objects
        .into_iter()
        .flat_map(|(objects, _)| objects)
        .flat_map(|object| object.libraries)
        .collect()
}
