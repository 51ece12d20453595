use std::path::Path;

use cap_std::fs::Dir;

use super::{Name, Problem};

const MAX_ENTRIES: usize = 5000;

pub(super) fn list(dir: &Dir, path: &Path) -> Result<String, Problem> {
    let mut entries = dir.read_dir(path)?;
    let mut lines = Vec::new();
    for entry in entries.by_ref().take(MAX_ENTRIES) {
        let name = entry?.file_name();
        let slash = if dir.is_dir(path.join(&name)) {
            "/"
        } else {
            ""
        };
        lines.push(Name::quote(&format!("{}{slash}", name.display())));
    }
    lines.sort_unstable();
    if lines.is_empty() {
        lines.push("The folder is empty.".to_owned());
    } else if entries.next().is_some() {
        lines.push(format!("There is more than these {MAX_ENTRIES} entries."));
    }
    Ok(lines.join("\n"))
}
