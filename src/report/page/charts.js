// Which plot each section of the report gets.

const MOST_BARS = 12;
/** @type {Scale} */
const WHOLE = {
    title: '',
    format: '~%',
    domain: [0, 1]
};

/** @param {Material} material */
function outcomeChart({campaign}) {
    const dots = campaign.targets.flatMap(
        target =>
            Object.entries(target.outcomes)
                .filter(([outcome, {runs}]) => outcome !== 'masked' && runs > 0)
                .flatMap(([outcome, {rate}]) => dotOf([target.name, outcome], rate, outcome)));
    return intervalPlot(dots, {title: 'rate (logarithmic)', type: 'log', format: '.3~p'});
}

/**
 * None if there is no figure.
 * @param {string[]} names
 * @param {Figure|null} figure
 * @param {string} [outcome]
 * @returns {Dot[]}
 */
function dotOf(names, figure, outcome) {
    return figure ? [{label: names.join(' \u00b7 '), figure, outcome}] : [];
}

/** @param {Material} material */
function vulnerabilityChart({campaign}) {
    const dots = campaign.targets.flatMap(each => dotOf([each.name], each.failing_bit_cycles));
    const kind = campaign.observe === 'output' ? 'failing' : 'corrupting';
    const title = `${kind} bit-${campaign.clock}s (logarithmic)`;
    return intervalPlot(dots, {title, type: 'log', format: '~e'});
}

/** @param {Material} material */
function rankingChart({rows}) {
    const points = [['cumulative_failures', 'failures'], ['cumulative_sdc', 'SDC']].flatMap(
        ([key, series]) =>
            rows.filter(row => row[key])
                .map(row => ({series, x: row.cumulative_bytes, y: row[key].value, ...row[key]})));
    return linePlot(
        points, {title: 'bytes protected (logarithmic)', type: 'log'},
        {...WHOLE, title: 'share that they cause'}, 'step-after');
}

/** @param {Material} material */
function latencyChart({rows, rowsOf}) {
    const points =
        rowsOf('latency_curves').map(row => ({series: row.target, x: row.limit, y: row.share}));
    return linePlot(
        points, {title: rows[0].unit + ' (logarithmic)', type: 'symlog'},
        {...WHOLE, title: 'share of runs within that time'}, 'linear');
}

/** @param {Material} material */
function variationChart({rows}) {
    const dots = rows.flatMap(
        row => dotOf(
            [row.target, row.outcome], {value: row.mean_percent / 100, low: null, high: null},
            row.outcome));
    return intervalPlot(dots, {title: 'mean variation (logarithmic)', type: 'log', format: '.3~p'});
}

/** @param {Material} material */
function rocChart({rowsOf}) {
    const points =
        rowsOf('counter_roc')
            .map(row => ({series: row.target, x: row.masked_flagged, y: row.sdc_flagged}));
    return linePlot(
        points, {...WHOLE, title: 'masked runs above a threshold'},
        {...WHOLE, title: 'SDC above it'}, 'linear');
}

/** @param {Material} material */
function coverageChart({rows}) {
    const dots = rows.flatMap(row => dotOf([row.target, row.kind, row.mechanism], row.coverage));
    return intervalPlot(dots, {...WHOLE, title: 'diagnostic coverage'});
}

/** @param {Material} material */
function toleranceChart({rows}) {
    const points = rows.flatMap(
        row =>
            Object.keys(row)
                .filter(key => key.endsWith('%') && row[key])
                .map(
                    key => (
                        {series: row.field || row.target, x: parseFloat(key), y: row[key].value})));
    return linePlot(
        points, {title: 'tolerance in percent (logarithmic)', type: 'symlog'},
        {...WHOLE, title: 'consistency'}, 'linear');
}

/** @param {Material} material */
function differenceChart({rows}) {
    const dots = rows.filter(row => row.change).flatMap(row => {
        const relative = (/** @type {number|null} */ bound) =>
            bound === null ? null : bound / row.baseline.value;
        const {low, high} = row.difference;
        return dotOf(
            [row.variant, row.target],
            {value: row.change.value, low: relative(low), high: relative(high)});
    });
    const bounds = dots.flatMap(({figure}) => [figure.value, figure.low || 0, figure.high || 0]);
    const [lowest, highest] = [Math.min(-1, ...bounds), Math.max(1, ...bounds)];
    return intervalPlot(dots, {
        title: 'difference, as a share of the baseline',
        type: 'symlog',
        format: '+,~%',
        domain: [lowest, highest],
        ticks: [-1, 0, ...decadesOf([1, highest]).filter(tick => tick <= highest)],
    });
}

/** @param {Material} material */
function viewChart({rows}) {
    return sharePlot(rows.filter(row => row.failures > 0).slice(0, MOST_BARS), 'x');
}

/** @type {Record<string, (material: Material) => Plot|null>} */
const CHARTS = {
    outcomes: outcomeChart,
    vulnerability: vulnerabilityChart,
    tolerance_sweep: toleranceChart,
    field_tolerance_sweep: toleranceChart,
    coverage: coverageChart,
    ranking: rankingChart,
    fault_map: ({rows, campaign}) => mapPlot(rows, {title: campaign.clock + 's'}),
    registers: viewChart,
    bit_positions: ({rows}) => sharePlot([...rows].sort((a, b) => a.name - b.name), 'y'),
    variables: viewChart,
    functions: viewChart,
    causes: viewChart,
    latencies: latencyChart,
    counter_variation: variationChart,
    counter_threshold: rocChart,
    failures: differenceChart,
    sdc: differenceChart,
};
