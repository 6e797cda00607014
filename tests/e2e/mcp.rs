//! `tenter mcp`, spoken to as a client would.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::Scratch;

const TOOLS: &str =
    "[[tool]]\nname = \"probe\"\n[[tool]]\nname = \"status\"\n[[access]]\non = \"tool\"\nread = \"*.md\"\n";

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Client {
    fn connect(scratch: &Scratch) -> Self {
        let mut command = scratch.command("tenter");
        let mut server = command
            .arg("mcp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut client = Self { replies: BufReader::new(server.stdout.take().unwrap()), server };
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
        assert_eq!(client.request("initialize", hello)["serverInfo"]["name"], "tenter");
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, parameters: Value) -> Value {
        self.send(
            json!({ "jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": parameters }),
        );
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    fn call(&mut self, name: &str, arguments: Value) -> Value {
        let result = self.request("tools/call", json!({ "name": name, "arguments": arguments }));
        let [block] = result["content"].as_array().unwrap().as_slice() else {
            panic!("not one block: {result}")
        };
        let answer: Value = serde_json::from_str(block["text"].as_str().unwrap()).unwrap();
        assert_eq!(result["isError"] == true, answer["ok"] == false);
        answer
    }

    #[track_caller]
    fn fails(&mut self, name: &str, arguments: Value, cause: &str) {
        let answer = self.call(name, arguments);
        assert!(answer["error"].as_str().is_some_and(|error| error.contains(cause)), "{answer}");
    }

    /// What the server wrote to standard error.
    fn hang_up(mut self) -> String {
        drop(self.server.stdin.take());
        let mut text = String::new();
        self.server.stderr.take().unwrap().read_to_string(&mut text).unwrap();
        assert!(self.server.wait().unwrap().success(), "{text}");
        text
    }
}

#[test]
fn the_built_in_tools_give_status_and_verdicts() {
    let scratch = Scratch::initialised();
    let mut client = Client::connect(&scratch);
    let tools = client.request("tools/list", json!({}))["tools"].take();
    assert_eq!([&tools[0]["name"], &tools[1]["name"]], ["explain_command", "status"]);
    assert_eq!(tools[0]["inputSchema"]["required"], json!(["command"]));
    assert!(tools[0]["description"].as_str().unwrap().contains("shell command"));

    assert_eq!(client.call("status", json!({}))["data"]["configured"], true);
    let verdict = client.call("explain_command", json!({ "command": "git push -f" }))["data"].take();
    assert_eq!([&verdict["decision"], &verdict["reasons"][0]["rule"]], ["deny", "force-push"]);

    scratch.write("tenter.toml", "plugins.guards.rules.force-push = \"off\"\n");
    let allowed = json!({ "ok": true, "data": { "decision": "allow", "reasons": [] } });
    assert_eq!(client.call("explain_command", json!({ "command": "git push -f" })), allowed);
    assert_eq!(client.hang_up(), "");
}

#[test]
fn a_failing_call_fails_alone_and_every_call_is_audited() {
    let scratch = Scratch::initialised();
    scratch.add_probe("probe", TOOLS);
    scratch.write("tenter.toml", "plugins.probe.timeout = 2\n");
    scratch.write("a.md", "some text");
    let mut client = Client::connect(&scratch);
    client.fails("probe", json!({ "action": 5 }), "does not fit the tool's schema");
    client.fails("probe", json!({ "action": "panic", "on": "oh no" }), "oh no");
    client.fails("probe", json!({ "action": "loop" }), "ran out of time");
    client.fails("probe", json!({ "action": "sleep" }), "ran out of time");
    client.fails("probe", json!({ "action": "read", "on": "tenter.toml" }), "`read = [\"tenter.toml\"]`");
    client.fails("absent", json!({}), "there is no tool `absent`");
    assert_eq!(client.call("probe", json!({ "action": "forge", "on": "{}\n" }))["data"], "done");
    assert_eq!(
        client.call("probe", json!({ "action": "read", "on": "a.md" })),
        json!({ "ok": true, "data": "some text" })
    );
    assert!(client.call("status", json!({}))["data"].is_object());

    let clash = "the plugins `agent-tools` and `probe` both have a tool `status`";
    assert!(client.hang_up().contains(clash));
    scratch.tenter(&["status"]).says(clash);
    let decisions: Vec<_> = scratch.audit().iter().map(|line| line["decision"].clone()).collect();
    assert_eq!(decisions, [["error"; 6].as_slice(), &["ok"; 3]].concat());
}
