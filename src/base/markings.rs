//! An index of sparse vectors of natural numbers, which finds those that lie at or below a given one.

/// The places that have tokens, in order, each with how many.
pub type Marking = Vec<(u32, u32)>;

/// A trie of markings. A query follows only the places that it has tokens on, so it is quick where those are few.
#[derive(Clone)]
pub struct Markings {
    nodes: Vec<Branch>,
}

#[derive(Clone, Default)]
struct Branch {
    /// In order: a place, its tokens, and the node that follows.
    children: Vec<(u32, u32, u32)>,
    /// The number of the marking that ends here.
    entry: Option<u32>,
}

impl Default for Markings {
    fn default() -> Self {
        Self { nodes: vec![Branch::default()] }
    }
}

impl Markings {
    /// Files `marking` under `number`, in place of any that it had.
    pub fn insert(&mut self, marking: &[(u32, u32)], number: usize) {
        let mut node = 0;
        for &(place, tokens) in marking {
            let fresh = self.nodes.len();
            let children = &mut self.nodes[node].children;
            match children.binary_search_by_key(&(place, tokens), |child| (child.0, child.1)) {
                Ok(at) => node = children[at].2 as usize,
                Err(at) => {
                    children.insert(at, (place, tokens, fresh as u32));
                    self.nodes.push(Branch::default());
                    node = fresh;
                }
            }
        }
        self.nodes[node].entry = Some(number as u32);
    }

    /// The number of a marking at or below `marking` that `suits`. It adds the ticks that this takes to `work`.
    pub fn below(&self, marking: &[(u32, u32)], suits: &impl Fn(usize) -> bool, work: &mut usize) -> Option<usize> {
        self.search(0, marking, suits, work)
    }

    fn search(
        &self,
        node: u32,
        rest: &[(u32, u32)],
        suits: &impl Fn(usize) -> bool,
        work: &mut usize,
    ) -> Option<usize> {
        let Branch { children, entry } = &self.nodes[node as usize];
        *work += 1 + rest.len() / 2;
        if let Some(number) = entry.map(|it| it as usize).filter(|&it| suits(it)) {
            return Some(number);
        }
        let mut children = &children[..];
        for (at, &(place, tokens)) in rest.iter().enumerate() {
            children = &children[children.partition_point(|child| child.0 < place)..];
            children.first()?;
            let mut fitting = children.iter().take_while(|child| child.0 == place && child.1 <= tokens);
            if let Some(number) = fitting.find_map(|child| self.search(child.2, &rest[at + 1..], suits, work)) {
                return Some(number);
            }
        }
        None
    }
}
