use dxil_ir::*;

fn build(module: &mut Module, graph: &[Vec<usize>]) -> (FunctionId, Vec<BlockId>) {
    let ty = module.function_type(TypeId::VOID, &[]).unwrap();
    let function = module.add_function("", ty).unwrap();
    let blocks: Vec<_> = graph.iter().map(|_| module.append_block(function).unwrap()).collect();
    for (&block, successors) in blocks.iter().zip(graph) {
        let targets: Vec<_> = successors.iter().map(|&to| blocks[to]).collect();
        let values: Vec<_> = (0..=targets.len() as u32).map(|case| module.i32(case)).collect();
        let inst = match targets[..] {
            [] => Inst::Ret { value: None },
            [default, ref targets @ ..] => {
                Inst::Switch { condition: values[0], default, cases: &values[2..], targets }
            }
        };
        module.insert(Position::End(block), inst).unwrap();
    }
    (function, blocks)
}

fn reached(graph: &[Vec<usize>], start: usize, avoided: Option<usize>) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; graph.len()], vec![start]);
    while let Some(node) = pending.pop() {
        if Some(node) != avoided && !std::mem::replace(&mut seen[node], true) {
            pending.extend(&graph[node]);
        }
    }
    seen
}

/// Folds each node into its only predecessor; a reducible graph ends as one node.
fn collapses(graph: &[Vec<usize>]) -> bool {
    let live = reached(graph, 0, None);
    let mut edges: Vec<_> = (0..graph.len())
        .filter(|&from| live[from])
        .flat_map(|from| graph[from].iter().map(move |&to| (from, to)))
        .collect();
    loop {
        edges.retain(|&(from, to)| from != to && to != 0);
        let only = |&&(from, to): &&(usize, usize)| {
            edges.iter().all(|edge| edge.1 != to || edge.0 == from)
        };
        let Some(&(from, to)) = edges.iter().find(only) else { return edges.is_empty() };
        let rename = |node| if node == to { from } else { node };
        edges = edges.iter().map(|&(a, b)| (rename(a), rename(b))).collect();
    }
}

#[test]
fn random_graphs_agree_with_the_definitions() {
    let mut random = crate::random(1);
    let (mut module, mut cfg, mut post) =
        (Module::new(), Cfg::default(), PostDominators::default());
    let mut irreducible = 0;
    for _ in 0..600 {
        let count = 1 + random(14);
        let graph: Vec<Vec<_>> =
            (0..count).map(|_| (0..random(4)).map(|_| random(count)).collect()).collect();
        let (function, blocks) = build(&mut module, &graph);
        cfg.compute(&module, function);
        post.compute(&cfg);
        assert_eq!(cfg.is_reducible(), collapses(&graph), "{graph:?}");
        irreducible += usize::from(!cfg.is_reducible());
        for (b, &block) in blocks.iter().enumerate() {
            let sources = (0..count)
                .flat_map(|from| graph[from].iter().filter(|&&to| to == b).map(move |_| from));
            assert!(sources.map(|from| blocks[from]).eq(cfg.predecessors(block).iter().copied()));
            assert_eq!(cfg.is_reachable(block), reached(&graph, 0, None)[b]);
            let order = |block| cfg.reverse_post_order().iter().position(|&other| other == block);
            for (a, &other) in blocks.iter().enumerate() {
                assert_eq!(
                    cfg.dominates(other, block),
                    !reached(&graph, 0, Some(a))[b],
                    "{graph:?}"
                );
                let exits = reached(&graph, b, Some(a))
                    .iter()
                    .zip(&graph)
                    .any(|(&seen, to)| seen && to.is_empty());
                assert_eq!(post.post_dominates(other, block), !exits, "{graph:?}");
                if let Some(parent) = cfg.immediate_dominator(block) {
                    assert_eq!(cfg.dominates(other, parent), a != b && cfg.dominates(other, block));
                    assert!(order(parent) < order(block));
                }
                if let Some(parent) = post.immediate_post_dominator(block) {
                    assert_eq!(post.post_dominates(other, parent), a != b && !exits);
                }
            }
        }
    }
    assert!((50..550).contains(&irreducible), "{irreducible}");
}

#[test]
fn a_long_ladder_needs_no_stack() {
    crate::on_small_stack(|| {
        let count: usize = 100_000;
        let mut graph: Vec<_> = (1..count).map(|next| vec![next, next.div_ceil(2)]).collect();
        graph.push(Vec::new());
        let mut module = Module::new();
        let (function, blocks) = build(&mut module, &graph);
        let cfg = Cfg::new(&module, function);
        assert_eq!(cfg.immediate_dominator(blocks[count - 1]), Some(blocks[count - 2]));
        assert!(PostDominators::new(&cfg).post_dominates(blocks[count - 1], blocks[0]));
        assert_eq!(module.verify(), Ok(()));
    });
}
