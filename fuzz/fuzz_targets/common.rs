use skitter_htn::{Agent, Event, Status};

/// The input with its last four bytes made a valid checksum, or nothing would get past that.
pub fn sealed(input: &[u8]) -> Vec<u8> {
    let body = &input[..input.len().saturating_sub(4)];
    [body, &crc32fast::hash(body).to_le_bytes()].concat()
}

pub fn run(agent: &mut Agent) {
    for status in [Status::Running, Status::Success, Status::Success, Status::Failure] {
        agent.tick(0.1);
        while let Some(event) = agent.poll() {
            if matches!(event, Event::Update) {
                agent.report(status);
            }
        }
    }
    agent.explain().to_string();
}
