use session_scoped::session_scoped;

struct DashMap<K, V>(K, V);

#[session_scoped]
struct Tools {
    cache: DashMap<String, String>,
}

fn main() {}
