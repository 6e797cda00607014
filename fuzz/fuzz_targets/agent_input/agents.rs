//! Payloads, patches and edits. Guards judge the proposed text, so no added text may be missing from it.

#[path = "../../../host/src/agents/edits.rs"]
mod edits;
#[path = "../../../host/src/agents/patch.rs"]
mod patch;
#[path = "../../../host/src/agents/payload.rs"]
mod payload;

use serde_json::{Value, json};
use tenter_fuzz::assert_words_are_in;

use crate::event::{Call, Change, Event, EventKind, Tool};
use edits::Replacement;

pub fn read_payload(bytes: &[u8]) {
    let plain = serde_json::from_slice::<Value>(bytes).ok().filter(Value::is_object);
    let Ok((value, raw)) = payload::parse(bytes.to_vec()) else {
        return assert_eq!(plain, None, "a JSON object was refused");
    };
    assert!(plain.is_none_or(|plain| plain == value), "valid JSON was changed");
    assert_eq!(serde_json::from_str::<Value>(&raw).ok().as_ref(), Some(&value));
    let read = payload::with_call(Event::new(EventKind::BeforeTool, "/".into()), value, |call| {
        payload::unknown(call, Tool::Mcp);
        Ok(())
    });
    if let Ok(event) = read {
        assert!(event.call.is_some_and(|call| call.input.is_object()));
    }
}

pub fn apply_patch(present: &str, patch: &str) {
    let named = ["*** Add File:", "*** Update File:", "*** Delete File:"];
    let names_a_file = patch.lines().any(|line| named.iter().any(|start| line.starts_with(start)));
    let proposals = patched(present, patch);
    assert!(!names_a_file || !proposals.is_empty(), "a file of the patch has no edit");
}

pub fn edit(present: &str, old: &str, new: &str) {
    for everywhere in [false, true] {
        let change = edits::replace(vec![Replacement { old: old.into(), new: new.into(), everywhere }]);
        assert_words_are_in(new, &proposed(&change, present));
    }
    assert_words_are_in(new, &updated(present, old, new));
    if !present.contains('\r') && !new.contains('\r') {
        let rewritten = updated(present, present, new);
        assert_eq!(Vec::from_iter(rewritten.lines()), Vec::from_iter(new.lines()));
    }
}

pub fn edit_notebook(present: &str, input: &str) {
    let Ok(input) = serde_json::from_str::<Value>(input) else { return };
    let Ok(change) = edits::notebook(&input) else { return };
    let notebook = proposed(&change, present);
    if payload::text(&input, "edit_mode") != Some("delete") {
        assert_words_are_in(payload::text(&input, "new_source").unwrap_or_default(), &notebook);
    }
}

/// The text after a patch of one hunk.
fn updated(present: &str, old: &str, new: &str) -> String {
    let marked =
        |mark: char, text: &str| String::from_iter(text.lines().map(|line| format!("{mark}{line}\n")));
    patched(present, &format!("*** Update File: f\n@@\n{}{}", marked('-', old), marked('+', new))).concat()
}

/// The text of each file of the patch, if each held `present`.
fn patched(present: &str, patch: &str) -> Vec<String> {
    let mut call = Call::new(Tool::Other, "apply_patch", json!({ "command": patch }));
    let result = patch::describe(&mut call);
    assert_eq!(result.is_err(), call.edits.is_empty());
    call.edits.iter().map(|edit| proposed(&edit.change, present)).collect()
}

fn proposed(change: &Change, present: &str) -> String {
    match change {
        Change::Write(content) => content.clone(),
        Change::Delete => String::new(),
        Change::Transform { apply, .. } => apply(present),
    }
}
