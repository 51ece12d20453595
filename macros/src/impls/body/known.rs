//! Methods and macros whose effect can be told from their name.
//!
//! A wrong entry cannot give a wrong result. A field taken to be only read is bound by a shared
//! reference, and a body taken not to suspend is no `async` block, so the compiler would refuse both.

use proc_macro2::{Ident, TokenTree};

use super::tokens::is_punct;

/// Methods of the standard library's and `serde_json`'s types that take `&self`, or `self` on a copy.
const READING: &str = "abs abs_diff and and_then as_array as_bool as_bytes as_deref as_f64 as_i64 \
    as_millis as_object as_os_str as_path as_ref as_secs as_secs_f64 as_slice as_str as_u64 back \
    binary_search binary_search_by binary_search_by_key bytes capacity char_indices chars chunks \
    clamp clone cloned cmp concat contains contains_key copied difference display duration_since \
    elapsed ends_with eq eq_ignore_ascii_case exists expect extension file_name filter find first \
    first_key_value front get get_key_value intersection into into_iter is_disjoint is_empty is_err \
    is_multiple_of is_none is_none_or is_null is_ok is_some is_some_and is_subset is_superset iter join \
    keys last last_key_value len lines map map_or map_or_else max min ne ok_or ok_or_else or parent \
    parse partial_cmp partition_point peek pointer pow range repeat rfind split split_at split_first \
    split_last split_once split_whitespace starts_with strip_prefix strip_suffix then then_some \
    to_ascii_lowercase to_ascii_uppercase to_lowercase to_owned to_path_buf to_str to_string \
    to_string_lossy to_uppercase to_vec trim trim_end trim_start union unwrap unwrap_or \
    unwrap_or_default unwrap_or_else values windows";
const READING_PREFIXES: [&str; 3] = ["checked_", "saturating_", "wrapping_"];

/// Those that take `&mut self`, apart from the ones that have `_mut` in their name.
const WRITING: &str = "append clear clone_from copy_from_slice dedup dedup_by dedup_by_key drain entry \
    extend extend_from_slice extract_if fill first_entry get_or_insert get_or_insert_default \
    get_or_insert_with insert insert_str last_entry make_ascii_lowercase make_ascii_uppercase \
    make_contiguous pop pop_back pop_first pop_front pop_if pop_last push push_back push_front \
    push_str remove remove_entry replace_range reserve resize resize_with retain reverse \
    set_extension shift_remove shrink_to_fit sort sort_by sort_by_key sort_unstable sort_unstable_by \
    sort_unstable_by_key splice split_off swap swap_remove take take_if truncate write_fmt write_str";

/// Macros of the standard library, `serde_json`, `anyhow`, `eyre` and `tracing`. They hide no `.await`,
/// and only `write!` and `writeln!` change an argument.
const TRANSPARENT_MACROS: &str = "anyhow assert assert_eq assert_ne bail cfg column concat dbg debug \
    debug_assert debug_assert_eq debug_assert_ne debug_span ensure env eprint eprintln error \
    error_span event eyre file format format_args include_bytes include_str info info_span json line \
    matches module_path option_env panic pin print println span stringify todo trace trace_span \
    unimplemented unreachable vec warn warn_span write writeln";

/// The keywords that an expression can follow.
const KEYWORDS: &str = "break else if in let match mut return while";

fn lists(list: &str, word: &Ident) -> bool {
    let word = word.to_string();
    list.split(' ').any(|listed| listed == word)
}

pub fn only_reads(method: &Ident) -> bool {
    let name = method.to_string();
    lists(READING, method) || READING_PREFIXES.iter().any(|it| name.starts_with(it))
}

pub fn writes(method: &Ident) -> bool {
    lists(WRITING, method) || method.to_string().split('_').skip(1).any(|it| it == "mut")
}

pub fn is_transparent(macro_name: &Ident) -> bool {
    lists(TRANSPARENT_MACROS, macro_name)
}

pub fn is_keyword(word: &Ident) -> bool {
    lists(KEYWORDS, word)
}

/// The name of the macro whose arguments follow `before`, if that is what follows.
pub fn macro_before(before: &[TokenTree]) -> Option<&Ident> {
    match before {
        [.., TokenTree::Ident(name), bang] if is_punct(bang, '!') && !is_keyword(name) => {
            Some(name)
        }
        _ => None,
    }
}
