//! The services and ports that a program asked for and lab86 lacks.

/// Past this many, further ones are not listed.
const LIMIT: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Unsupported {
    /// Each once, in the order first met.
    pub names: Vec<String>,
    /// Counts repeats too.
    pub count: u64,
    ports: Vec<u16>,
}

impl Unsupported {
    pub fn note(&mut self, name: String) {
        self.count += 1;
        if self.names.len() < LIMIT && !self.names.contains(&name) {
            self.names.push(name);
        }
    }

    pub fn note_port(&mut self, port: u16) {
        if self.ports.len() < LIMIT && !self.ports.contains(&port) {
            self.ports.push(port);
            self.note(format!("port {port:02X}h"));
        }
    }
}
