//! Chromium, driven through its debugging pipe, so that keys and the pointer are real ones.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::test_project::{TestProject, wait_until};

const FLAGS: &str = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync --disable-quic --user-data-dir=profile";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    /// That of the one tab, once it is open.
    session: Option<Value>,
    folder: String,
}

impl Browser {
    /// `page` is a file in the sandbox.
    pub fn open(project: &TestProject, page: &str) -> Self {
        let script = format!(
            "exec chromium {FLAGS} $([ $(id -u) = 0 ] && echo --no-sandbox) --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1"
        );
        let mut process =
            project.command(&script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self {
            process,
            replies,
            session: None,
            folder: project.path("").display().to_string(),
        };
        let target =
            browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"]
                .clone();
        browser.session =
            Some(
                browser
                    .call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))
                    ["sessionId"]
                    .clone(),
            );
        browser.resize(1280, 800);
        browser.go(page);
        browser
    }

    pub fn go(&mut self, page: &str) {
        self.call("Page.navigate", json!({ "url": format!("file://{}{page}", self.folder) }));
        self.wait_for(&format!(
            "location.href.endsWith('{page}') && document.readyState == 'complete'"
        ));
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.call(
            "Emulation.setDeviceMetricsOverride",
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false }),
        );
    }

    pub fn value(&mut self, expression: &str) -> Value {
        self.call("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }))["result"]["value"].clone()
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.value(&format!("document.querySelector('{selector}').textContent"))
            .as_str()
            .unwrap()
            .into()
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        let browser = std::cell::RefCell::new(self);
        wait_until(|| browser.borrow_mut().value(condition) == true);
    }

    /// Moves the pointer to a share of the way across and down an element.
    pub fn point(&mut self, selector: &str, share: f64) -> Value {
        let find = format!(
            "{{ const node = document.querySelector('{selector}'); node.scrollIntoView({{ block: 'nearest' }}); node.getBoundingClientRect().toJSON() }}"
        );
        let area = self.value(&find);
        let along = |start: &str, size: &str| {
            area[start].as_f64().unwrap() + share * area[size].as_f64().unwrap()
        };
        let place = json!({ "x": along("x", "width"), "y": along("y", "height") });
        self.mouse("mouseMoved", &place, 0);
        place
    }

    pub fn click(&mut self, selector: &str, share: f64) {
        let place = self.point(selector, share);
        self.mouse("mousePressed", &place, 1);
        self.mouse("mouseReleased", &place, 1);
    }

    pub fn double_click(&mut self, selector: &str) {
        let place = self.point(selector, 0.5);
        for count in 1..=2 {
            self.mouse("mousePressed", &place, count);
            self.mouse("mouseReleased", &place, count);
        }
    }

    pub fn count(&mut self, selector: &str) -> u64 {
        self.value(&format!("document.querySelectorAll('{selector}').length")).as_u64().unwrap()
    }

    /// `what` is a JavaScript expression about each `node` that the selector finds.
    pub fn each(&mut self, selector: &str, what: &str) -> Value {
        self.value(&format!("[...document.querySelectorAll('{selector}')].map((node) => {what})"))
    }

    /// A named key, or a capital letter or a digit.
    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Space" => (32, " "),
            "End" => (35, ""),
            "ArrowLeft" => (37, ""),
            "ArrowRight" => (39, ""),
            "ArrowDown" => (40, ""),
            "Backspace" => (8, ""),
            character => (character.as_bytes()[0], character),
        };
        let name = if key == "Space" { " " } else { key };
        self.call(
            "Input.dispatchKeyEvent",
            json!({ "type": "keyDown", "key": name, "windowsVirtualKeyCode": code, "text": text }),
        );
        self.call(
            "Input.dispatchKeyEvent",
            json!({ "type": "keyUp", "key": name, "windowsVirtualKeyCode": code }),
        );
    }

    fn mouse(&mut self, kind: &str, place: &Value, clicks: u32) {
        let button = if kind == "mouseMoved" { "none" } else { "left" };
        self.call("Input.dispatchMouseEvent", json!({ "type": kind, "x": place["x"], "y": place["y"], "button": button, "clickCount": clicks }));
    }

    /// One request is open at a time, so the first message with an id is its reply.
    fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut request = json!({ "id": 1, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_mut().unwrap(), "{request}\0").unwrap();
        loop {
            let mut message = Vec::new();
            self.replies.read_until(0, &mut message).unwrap();
            message.pop().expect("Chromium has gone");
            let reply: Value = serde_json::from_slice(&message).unwrap();
            if reply["id"] == 1 {
                return reply["result"].clone();
            }
        }
    }
}

impl Drop for Browser {
    /// Chromium ends when its pipe closes.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
