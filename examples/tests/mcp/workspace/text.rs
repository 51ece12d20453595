//! Text as editors save it.

use super::running::Conversation;

#[tokio::test]
async fn a_byte_order_mark_is_hidden_and_kept() {
    let chat = Conversation::new().await;
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        chat.save("notes", encode("\u{feff}café 🦀\n"));
        assert_eq!(chat.read("notes").await.text(), "café 🦀\n");
        for text in ["thé 🦀\n", "\u{feff}thé 🦀\n"] {
            chat.write("notes", text).await.text();
            assert_eq!(chat.on_disk("notes"), encode("\u{feff}thé 🦀\n"));
        }
    }
}

#[tokio::test]
async fn reading_and_writing_back_changes_no_byte() {
    let chat = Conversation::new().await;
    for text in ["a\r\nb\r\n", "a\nb\r\nc\r", "no end", "\u{fffd} \t\n\n", ""] {
        chat.save("notes", text);
        assert_eq!(chat.read("notes").await.text(), text);
        chat.write("notes", text).await.text();
        assert_eq!(chat.on_disk("notes"), text.as_bytes());
    }
}

#[tokio::test]
async fn what_cannot_be_read_exactly_is_refused_and_left_alone() {
    let chat = Conversation::new().await;
    let cases: [(&[u8], _); 5] = [
        (b"\xef\xbf\xbd\ncaf\xe9\n", "line 2 is not valid UTF-8"),
        (b"\xff\xfea\0\x00\xd8", "line 1 is not valid UTF-16LE"),
        (b"a\0b\0", "UTF-16 with no byte order mark"),
        (b"\xff\xfe\0\0a\0\0\0", "line 1 has a NUL"),
        (b"\x89PNG\r\n\x1a\n\0", "line 1 is not valid UTF-8"),
    ];
    for (bytes, problem) in cases {
        chat.save("data", bytes);
        chat.read("data").await.refused(problem);
        chat.write("data", "text").await.refused("has not read it");
        assert_eq!(chat.on_disk("data"), bytes);
    }
    chat.write("new", "a\0").await.refused("line 1 has a NUL");
}
