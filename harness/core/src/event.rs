//! What the lab reports while it works. Only `cli` prints.

pub enum Event<'a> {
    /// Work with a known number of steps begins, and ends the stage before it.
    Stage {
        name: &'a str,
        steps: usize,
    },
    Step,
    Notice(&'a str),
    Warning(&'a str),
}

pub type Listener<'a> = &'a (dyn Fn(Event) + Sync);
