use session_scoped::SessionValue;

#[derive(SessionValue)]
union Number {
    small: u8,
    large: u64,
}

fn main() {}
