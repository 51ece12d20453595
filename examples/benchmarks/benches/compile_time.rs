//! How long `cargo check` takes on many tools, with the macro and written by hand on `DashMap`.
//!
//! Dependencies are built beforehand. Each timed run checks the one crate from scratch.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use session_scoped_benchmarks::{Target, is_selected, medians, print_header, print_row};

const STRUCTS: usize = 50;
const HANDLERS: usize = 10;

/// Whether it writes, its parameters, its output and its body. `$` stands for the state.
const SHAPES: [(bool, &str, &str, &str); 5] = [
    (
        true,
        "text: String",
        "usize",
        "$.todos.push(text); Ok($.todos.len())",
    ),
    (false, "", "Vec<String>", "Ok($.todos.clone())"),
    (true, "step: u64", "u64", "$.count += step; Ok($.count)"),
    (false, "", "u64", "Ok($.count)"),
    (
        true,
        "text: &str",
        "()",
        "$.name.push_str(text); $.count += 1; Ok(())",
    ),
];

fn with_the_macro() -> String {
    let mut methods = String::new();
    for (index, (writes, parameters, output, body)) in
        SHAPES.iter().cycle().take(HANDLERS).enumerate()
    {
        let (exclusive, body) = (if *writes { "mut" } else { "" }, body.replace('$', "self"));
        let _ = writeln!(
            methods,
            "pub async fn call{index}(&{exclusive} self, run: &Run, {parameters})
                -> Result<{output}, Error> {{ {body} }}"
        );
    }
    let tool = format!(
        "#[session_scoped] #[derive(Default)]
        pub struct Tool@ {{
            #[session] todos: Vec<String>, #[session] count: u64, #[session] name: String,
        }}
        #[session_scoped] impl Tool@ {{ {methods} }}"
    );
    repeated("use session_scoped::{Error, Run, session_scoped};", &tool)
}

fn by_hand() -> String {
    let mut methods = String::new();
    for (index, (writes, parameters, output, body)) in
        SHAPES.iter().cycle().take(HANDLERS).enumerate()
    {
        let (exclusive, body) = (if *writes { "mut" } else { "" }, body.replace('$', "state"));
        let _ = writeln!(
            methods,
            "pub async fn call{index}(&self, id: &str, {parameters}) -> Result<{output}, Error> {{
                let entry = self.sessions.entry(id.to_owned()).or_default().clone();
                let {exclusive} state = entry.lock().await;
                {body}
            }}"
        );
    }
    let tool = format!(
        "#[derive(Default)] struct State@ {{ todos: Vec<String>, count: u64, name: String }}
        #[derive(Default)] pub struct Tool@ {{ sessions: DashMap<String, Arc<Mutex<State@>>> }}
        impl Tool@ {{ {methods} }}"
    );
    repeated(
        "use {dashmap::DashMap, std::io::Error, std::sync::Arc, tokio::sync::Mutex};",
        &tool,
    )
}

/// `tool` once for each struct, with its number in the place of `@`.
fn repeated(imports: &str, tool: &str) -> String {
    let tools = (0..STRUCTS).map(|number| tool.replace('@', &number.to_string()));
    tools.fold(imports.to_owned(), |source, tool| source + "\n" + &tool)
}

/// A project of its own in `folder`, at this workspace's locked versions.
fn create_project(folder: &Path) {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let runtime = workspace.join("runtime");
    let manifest = format!(
        r#"package = {{ name = "tools", edition = "2024" }}
        workspace = {{}}
        [dependencies]
        dashmap = "6"
        session-scoped = {{ path = {:?} }}
        tokio = {{ version = "1", features = ["sync"] }}"#,
        runtime.display().to_string(),
    );
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
}

fn cargo(folder: &Path, args: &[&str]) {
    let mut command = Command::new(env!("CARGO"));
    command
        .args(args)
        .args(["--quiet", "--offline", "--target-dir", "target"]);
    assert!(
        command.current_dir(folder).status().unwrap().success(),
        "cargo {args:?} failed"
    );
}

fn milliseconds_to_check(folder: &Path, source: &str) -> f64 {
    fs::write(folder.join("src/lib.rs"), source).unwrap();
    cargo(folder, &["clean", "--package", "tools"]);
    let start = Instant::now();
    cargo(folder, &["check"]);
    start.elapsed().as_secs_f64() * 1e3
}

fn main() {
    let work = format!("`cargo check` of {STRUCTS} structs with {HANDLERS} handlers each");
    if !is_selected(&work) {
        return;
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile-time");
    create_project(&folder);
    let (ours, theirs) = (with_the_macro(), by_hand());
    let [ours, theirs] = medians([&mut || milliseconds_to_check(&folder, &ours), &mut || {
        milliseconds_to_check(&folder, &theirs)
    }]);
    print_header();
    print_row(
        &work,
        "ms",
        ours,
        "by hand on `DashMap`",
        theirs,
        Target::AtLeast(0.5),
    );
}
