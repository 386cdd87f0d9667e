use dxil_base::*;
use dxil_psv::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn stage() -> impl Strategy<Value = Stage> {
    any::<(u8, [u32; 4], [u16; 2], [bool; 2])>().prop_map(|(kind, [a, b, c, d], [e, f], [g, h])| {
        let domain = TessellatorDomain::from_raw(c);
        match kind % 9 {
            0 => Stage::Pixel { writes_depth: g, per_sample: h },
            1 => Stage::Vertex { writes_position: g },
            2 => Stage::Geometry {
                input: InputPrimitive::from_raw(a),
                topology: PrimitiveTopology::from_raw(b),
                stream_mask: c,
                writes_position: g,
                max_vertices: e,
            },
            3 => Stage::Hull {
                input_control_points: a,
                output_control_points: b,
                domain,
                output: TessellatorOutput::from_raw(d),
            },
            4 => Stage::Domain { input_control_points: a, writes_position: g, domain },
            5 => Stage::Compute,
            6 => Stage::Mesh {
                group_shared_bytes: a,
                view_dependent_bytes: b,
                payload_bytes: c,
                max_vertices: e,
                max_primitives: f,
                topology: MeshTopology::from_raw(d & 0xff),
            },
            7 => Stage::Amplification { payload_bytes: a },
            _ => Stage::Other { kind: Some(ShaderKind::from_raw(200)) },
        }
    })
}

fn resource() -> impl Strategy<Value = Resource> {
    any::<[u32; 6]>().prop_map(|[ty, kind, space, lower, upper, flags]| {
        let (ty, kind) = (ResourceType::from_raw(ty), ResourceKind::from_raw(kind));
        let mut resource = Resource::new(ty, kind, space, lower..=upper);
        resource.flags = ResourceFlags::from_bits_retain(flags);
        resource
    })
}

fn element() -> impl Strategy<Value = Element> {
    ("[A-Cé]{0,3}", vec(0..3u32, 0..4), any::<[u8; 6]>()).prop_map(|(name, indices, bytes)| {
        let mut element = Element::default();
        (element.name, element.indices) = (name, indices);
        element.semantic = SemanticKind::from_raw(bytes[0].into());
        element.interpolation = InterpolationMode::from_raw(bytes[1].into());
        (element.start_row, element.component_type) = (bytes[2], bytes[3]);
        (element.columns, element.dynamic_mask) = (bytes[4] & 15, bytes[4] >> 4);
        (element.start_column, element.stream) = (bytes[5] & 3, bytes[5] >> 6);
        element.allocated = bytes[5] & 4 != 0;
        element
    })
}

prop_compose! {
    /// A part of version 4, or one that a newer compiler lengthened everywhere.
    fn state()(
        stage in stage(),
        resources in vec(resource(), 0..4),
        signatures in proptest::array::uniform3(vec(element(), 0..4)),
        vectors in proptest::array::uniform6(0..12u8),
        words in any::<[u32; 6]>(),
        name in "[a-z]{0,9}",
        tail in vec(any::<u8>(), 0..6),
    ) -> PipelineState {
        let mut state = PipelineState::new(ValidatorVersion::NONE, stage);
        [state.inputs, state.outputs, state.patch_or_primitive] = signatures;
        (state.entry_name, state.resources) = (name, resources);
        let info = &mut state.info;
        [info.min_wave_size, info.max_wave_size, info.group_shared_bytes, ..] = words;
        info.threads.copy_from_slice(&words[3..]);
        info.uses_view_id = words[0] % 2 == 0;
        info.input_vectors = vectors[0];
        info.output_vectors.copy_from_slice(&vectors[2..]);
        if matches!(stage, Stage::Hull { .. } | Stage::Domain { .. } | Stage::Mesh { .. }) {
            info.patch_or_primitive_vectors = vectors[1];
        }
        for &table in MaskTable::ALL {
            let (masks, size) = table.shape(&state.info);
            state.dependencies.set(table, words.iter().copied().cycle().take(masks * size).collect());
        }
        let elements = state.inputs.iter_mut().chain(&mut state.outputs).chain(&mut state.patch_or_primitive);
        let tails = elements.map(|it| &mut it.tail).chain(state.resources.iter_mut().map(|it| &mut it.tail));
        tails.chain([&mut state.info.tail, &mut state.tail]).for_each(|it| it.clone_from(&tail));
        state
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..<_>::default() })]

    #[test]
    fn values_survive_writing(state in state()) {
        prop_assert_eq!(Psv::parse(&state.to_bytes()?)?.decode()?, state);
    }

    #[test]
    fn older_versions_keep_the_bindings(mut state in state(), version in 0..4u8) {
        state.version = version;
        state.info.tail.clear();
        let bytes = state.to_bytes()?;
        let psv = Psv::parse(&bytes)?;
        let range = |it: Resource| (it.ty, it.space, it.lower_bound, it.upper_bound);
        prop_assert_eq!(psv.version(), version);
        prop_assert!(psv.resources().map(range).eq(state.resources.into_iter().map(range)));
    }

    #[test]
    fn whatever_decodes_is_written_back(state in state(), edits in vec(any::<(usize, u8)>(), 1..4)) {
        let mut bytes = state.to_bytes()?;
        for (place, value) in edits {
            let place = place % bytes.len().min(300);
            bytes[place] = value;
        }
        if let Ok(mut decoded) = Psv::parse(&bytes).and_then(|psv| psv.decode()) {
            prop_assert_eq!(&decoded.to_bytes()?, &bytes);
            decoded.entry_name.push('x');
            let edited = decoded.to_bytes()?;
            prop_assert_eq!(Psv::parse(&edited)?.decode()?.inputs, decoded.inputs);
        }
    }
}
