//! Control-flow graphs, dominators and post-dominators.

use alloc::vec::Vec;

use crate::storage::Span;
use crate::{BlockId, FunctionId, Module};

const NONE: u32 = u32::MAX;

/// The control flow of one function, with its dominator tree.
///
/// It is a snapshot: [`compute`](Self::compute) it again after an edit, or for the next function,
/// which reuses its memory. Branches to blocks outside the function are left out.
///
/// ```
/// use dxil_ir::{Cfg, Inst, Module, Position, TypeId};
///
/// let mut module = Module::new();
/// let ty = module.function_type(TypeId::VOID, &[])?;
/// let main = module.add_function("main", ty)?;
/// let (entry, exit) = (module.append_block(main)?, module.append_block(main)?);
/// module.insert(Position::End(entry), Inst::Br { target: exit })?;
/// module.insert(Position::End(exit), Inst::Ret { value: None })?;
///
/// let cfg = Cfg::new(&module, main);
/// assert_eq!(cfg.predecessors(exit), [entry]);
/// assert!(cfg.dominates(entry, exit) && cfg.is_reducible());
/// # Ok::<(), dxil_ir::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cfg {
    numbering: Numbering,
    successors: Edges,
    predecessors: Edges,
    /// The blocks that `predecessors.ends` stands for.
    predecessor_blocks: Vec<BlockId>,
    reverse_post_order: Vec<BlockId>,
    tree: Tree,
}

impl Cfg {
    /// The graph of a function. That of a declaration is empty.
    pub fn new(module: &Module, function: FunctionId) -> Self {
        let mut cfg = Self::default();
        cfg.compute(module, function);
        cfg
    }

    /// Replaces this graph with that of `function`.
    pub fn compute(&mut self, module: &Module, function: FunctionId) {
        self.numbering.assign(module.blocks(function));
        let Self { numbering, successors, predecessors, tree, .. } = self;
        successors.clear(numbering.blocks.len());
        for &block in &numbering.blocks {
            successors.push(module.successors(block).iter().filter_map(|&to| numbering.of(to)));
        }
        predecessors.reverse(successors);
        tree.compute(successors, predecessors, 0);

        let block = |&node: &u32| numbering.blocks[node as usize];
        self.predecessor_blocks.clear();
        self.predecessor_blocks.extend(predecessors.ends.iter().map(block));
        self.reverse_post_order.clear();
        self.reverse_post_order.extend(tree.post_order.iter().rev().map(block));
    }

    /// The function's blocks, in its own order.
    pub fn blocks(&self) -> &[BlockId] {
        &self.numbering.blocks
    }

    /// A block's position in [`blocks`](Self::blocks), for side tables of one function.
    #[inline]
    pub fn position(&self, block: BlockId) -> Option<usize> {
        self.numbering.of(block).map(|node| node as usize)
    }

    /// The blocks that branch to `block`, reachable or not, in order and once for each edge.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        let node = self.numbering.of(block);
        node.map_or(&[], |node| &self.predecessor_blocks[self.predecessors.range(node)])
    }

    /// The reachable blocks, each before its successors except along the back edges of loops.
    pub fn reverse_post_order(&self) -> &[BlockId] {
        &self.reverse_post_order
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.tree.vertex(self.numbering.of(block)).is_some()
    }

    /// Whether every path from the entry to `block` goes through `dominator`. So a block dominates
    /// itself, and any block dominates an unreachable one.
    #[inline]
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.tree.dominates(self.numbering.of(dominator), self.numbering.of(block))
    }

    /// In an order of the reachable blocks that starts with the entry: the position of `block`,
    /// and how many blocks from there on it dominates.
    #[inline]
    pub(crate) fn dominated_by(&self, block: BlockId) -> Option<Span> {
        let vertex = self.tree.vertex(self.numbering.of(block))?;
        Some(Span { start: vertex.first, len: vertex.size })
    }

    /// The closest other block that dominates a reachable block.
    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        self.numbering.block(self.tree.parent(self.numbering.of(block))?)
    }

    /// Whether every reachable loop has a single way in.
    pub fn is_reducible(&self) -> bool {
        self.irreducible_edge().is_none()
    }

    /// A branch, as its source and target, that closes a loop with more than one way in.
    pub fn irreducible_edge(&self) -> Option<(BlockId, BlockId)> {
        let enters_sideways = |&&(from, to): &&_| !self.tree.dominates(Some(to), Some(from));
        let &(from, to) = self.tree.retreating.iter().find(enters_sideways)?;
        self.numbering.block(from).zip(self.numbering.block(to))
    }
}

/// The post-dominator tree of a function. Its exits are the blocks without successors.
#[derive(Clone, Debug, Default)]
pub struct PostDominators {
    numbering: Numbering,
    successors: Edges,
    predecessors: Edges,
    tree: Tree,
}

impl PostDominators {
    /// The post-dominators of a graph.
    pub fn new(cfg: &Cfg) -> Self {
        let mut tree = Self::default();
        tree.compute(cfg);
        tree
    }

    /// Replaces this tree with that of `cfg`, reusing its memory.
    pub fn compute(&mut self, cfg: &Cfg) {
        self.numbering.assign(cfg.blocks().iter().copied());
        // One extra node follows all exits.
        let end = cfg.blocks().len() as u32;
        self.successors.clear(end as usize + 1);
        for node in 0..end {
            let targets = cfg.successors.of(node);
            self.successors.push(targets.iter().copied().chain(targets.is_empty().then_some(end)));
        }
        self.successors.push([]);
        self.predecessors.reverse(&self.successors);
        self.tree.compute(&self.predecessors, &self.successors, end);
    }

    /// Whether a path leads from `block` to an exit.
    pub fn reaches_exit(&self, block: BlockId) -> bool {
        self.tree.vertex(self.numbering.of(block)).is_some()
    }

    /// Whether every path from `block` to an exit goes through `post_dominator`. So a block
    /// post-dominates itself, and any block post-dominates one that reaches no exit.
    #[inline]
    pub fn post_dominates(&self, post_dominator: BlockId, block: BlockId) -> bool {
        self.tree.dominates(self.numbering.of(post_dominator), self.numbering.of(block))
    }

    /// The closest other block that post-dominates a block that reaches an exit.
    pub fn immediate_post_dominator(&self, block: BlockId) -> Option<BlockId> {
        self.numbering.block(self.tree.parent(self.numbering.of(block))?)
    }
}

/// Numbers a function's blocks from 0. Stale entries are harmless, so nothing is ever wiped.
#[derive(Clone, Debug, Default)]
struct Numbering {
    blocks: Vec<BlockId>,
    lowest: usize,
    nodes: Vec<u32>,
}

impl Numbering {
    fn assign(&mut self, blocks: impl Iterator<Item = BlockId>) {
        self.blocks.clear();
        self.blocks.extend(blocks);
        self.lowest = self.blocks.iter().min().map_or(0, |block| block.index());
        let len = self.blocks.iter().max().map_or(0, |block| block.index() + 1 - self.lowest);
        self.nodes.resize(len.max(self.nodes.len()), NONE);
        for (node, block) in (0..).zip(&self.blocks) {
            self.nodes[block.index() - self.lowest] = node;
        }
    }

    #[inline]
    fn of(&self, block: BlockId) -> Option<u32> {
        let node = *self.nodes.get(block.index().wrapping_sub(self.lowest))?;
        (self.block(node) == Some(block)).then_some(node)
    }

    #[inline]
    fn block(&self, node: u32) -> Option<BlockId> {
        self.blocks.get(node as usize).copied()
    }
}

/// The edges that leave each node, in one array.
#[derive(Clone, Debug, Default)]
struct Edges {
    starts: Vec<u32>,
    ends: Vec<u32>,
}

impl Edges {
    /// Makes room for about `nodes`.
    fn clear(&mut self, nodes: usize) {
        self.starts.clear();
        self.starts.reserve(nodes + 1);
        self.starts.push(0);
        self.ends.clear();
        self.ends.reserve(nodes.saturating_sub(1) * 3 / 2);
    }

    fn push(&mut self, ends: impl IntoIterator<Item = u32>) {
        self.ends.extend(ends);
        self.starts.push(self.ends.len() as u32);
    }

    fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    fn range(&self, node: u32) -> core::ops::Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    #[inline]
    fn of(&self, node: u32) -> &[u32] {
        &self.ends[self.range(node)]
    }

    fn reverse(&mut self, forward: &Self) {
        self.starts.clear();
        self.starts.resize(forward.starts.len(), 0);
        self.ends.resize(forward.ends.len(), 0);
        forward.ends.iter().for_each(|&to| self.starts[to as usize] += 1);
        for node in 1..self.starts.len() {
            self.starts[node] += self.starts[node - 1];
        }
        for from in (0..forward.node_count() as u32).rev() {
            for &to in forward.of(from) {
                self.starts[to as usize] -= 1;
                self.ends[self.starts[to as usize] as usize] = from;
            }
        }
    }
}

/// A reachable node. Vertices are numbered, and refer to each other, in depth-first pre-order.
#[derive(Clone, Copy, Debug)]
struct Vertex {
    node: u32,
    parent: u32,
    on_path: bool,
    semi: u32,
    /// The link and the label of the forest whose paths are compressed.
    ancestor: u32,
    least: u32,
    /// The list of vertices that have this semidominator.
    bucket: u32,
    next_in_bucket: u32,
    dominator: u32,
    /// The interval that its subtree covers in the dominator tree.
    first: u32,
    size: u32,
}

/// A dominator tree, by Lengauer and Tarjan's method with path compression.
#[derive(Clone, Debug, Default)]
struct Tree {
    vertex_of: Vec<u32>,
    vertices: Vec<Vertex>,
    post_order: Vec<u32>,
    /// The edges to a node that was still being searched.
    retreating: Vec<(u32, u32)>,
    stack: Vec<(u32, u32)>,
}

impl Tree {
    fn compute(&mut self, forward: &Edges, backward: &Edges, root: u32) {
        self.vertex_of.clear();
        self.vertex_of.resize(forward.node_count(), NONE);
        self.vertices.clear();
        self.vertices.reserve(forward.node_count());
        self.post_order.clear();
        self.post_order.reserve(forward.node_count());
        self.stack.reserve(forward.node_count());
        self.retreating.clear();
        if forward.node_count() > 0 {
            self.search(forward, root);
            self.find_dominators(backward);
            self.assign_intervals();
        }
    }

    fn search(&mut self, forward: &Edges, root: u32) {
        self.enter(root, 0);
        while let Some((vertex, followed)) = self.stack.pop() {
            let node = self.at(vertex).node;
            let Some(&to) = forward.of(node).get(followed as usize) else {
                self.at(vertex).on_path = false;
                self.post_order.push(node);
                continue;
            };
            self.stack.push((vertex, followed + 1));
            match self.vertex(Some(to)) {
                None => self.enter(to, vertex),
                Some(target) if target.on_path => self.retreating.push((node, to)),
                Some(_) => {}
            }
        }
    }

    fn enter(&mut self, node: u32, parent: u32) {
        let vertex = self.vertices.len() as u32;
        self.vertex_of[node as usize] = vertex;
        self.stack.push((vertex, 0));
        self.vertices.push(Vertex {
            node,
            parent,
            on_path: true,
            semi: vertex,
            ancestor: NONE,
            least: vertex,
            bucket: NONE,
            next_in_bucket: NONE,
            dominator: 0,
            first: 0,
            size: 1,
        });
    }

    fn find_dominators(&mut self, backward: &Edges) {
        let count = self.vertices.len() as u32;
        for vertex in (1..count).rev() {
            let Vertex { node, parent, mut semi, .. } = *self.at(vertex);
            for &from in backward.of(node) {
                let from = self.vertex_of[from as usize];
                if from != NONE {
                    let least = self.least_above(from);
                    semi = semi.min(self.at(least).semi);
                }
            }
            let next_in_bucket = core::mem::replace(&mut self.at(semi).bucket, vertex);
            *self.at(vertex) =
                Vertex { semi, next_in_bucket, ancestor: parent, ..*self.at(vertex) };

            let mut waiting = core::mem::replace(&mut self.at(parent).bucket, NONE);
            while waiting != NONE {
                let least = self.least_above(waiting);
                self.at(waiting).dominator =
                    if self.at(least).semi < parent { least } else { parent };
                waiting = self.at(waiting).next_in_bucket;
            }
        }
        for vertex in 1..count {
            let Vertex { semi, dominator, .. } = *self.at(vertex);
            if dominator != semi {
                self.at(vertex).dominator = self.at(dominator).dominator;
            }
        }
    }

    /// The vertex with the least semidominator on the forest's path to `start`, its root aside.
    fn least_above(&mut self, start: u32) -> u32 {
        let mut vertex = start;
        while let above = self.at(vertex).ancestor
            && above != NONE
            && self.at(above).ancestor != NONE
        {
            self.stack.push((vertex, above));
            vertex = above;
        }
        while let Some((vertex, above)) = self.stack.pop() {
            let (own, Vertex { least, ancestor, .. }) = (self.at(vertex).least, *self.at(above));
            if self.at(least).semi < self.at(own).semi {
                self.at(vertex).least = least;
            }
            self.at(vertex).ancestor = ancestor;
        }
        self.at(start).least
    }

    /// A dominator precedes its subtree in pre-order, so two sweeps stand in for a tree walk.
    fn assign_intervals(&mut self) {
        let count = self.vertices.len() as u32;
        for vertex in (1..count).rev() {
            let Vertex { dominator, size, .. } = *self.at(vertex);
            self.at(vertex).first = self.at(dominator).size;
            self.at(dominator).size += size;
        }
        for vertex in 1..count {
            let dominator = self.at(vertex).dominator;
            self.at(vertex).first += self.at(dominator).first;
        }
    }

    #[inline]
    fn at(&mut self, vertex: u32) -> &mut Vertex {
        &mut self.vertices[vertex as usize]
    }

    #[inline]
    fn vertex(&self, node: Option<u32>) -> Option<&Vertex> {
        self.vertices.get(self.vertex_of[node? as usize] as usize)
    }

    #[inline]
    fn dominates(&self, above: Option<u32>, below: Option<u32>) -> bool {
        self.vertex(below).is_none_or(|below| {
            self.vertex(above)
                .is_some_and(|above| below.first.wrapping_sub(above.first) < above.size)
        })
    }

    fn parent(&self, node: Option<u32>) -> Option<u32> {
        let vertex = self.vertex(node).filter(|vertex| vertex.first > 0)?;
        Some(self.vertices[vertex.dominator as usize].node)
    }
}
