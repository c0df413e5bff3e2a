// The kinds of plot, as Vega specifications. Users' text is in their data alone.

/** @type {Record<string, string>} */
const OUTCOME_COLOURS = readJson('colours');
const SERIES_COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#000', '#56b4e9'];
const SERIES_DASHES = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [1, 0], [4, 4], [1, 3]];
const INK = '#222';
const ROW_HEIGHT = 20;

/**
 * Channels that each take a field through a scale, as in `{x: ['x', 'low']}`, or a constant.
 * @param {string} type
 * @param {string} data
 * @param {Record<string, any>} channels
 */
function mark(type, data, channels) {
    const encode = (/** @type {any} */ value) => Array.isArray(value) ?
        {scale: value[0], field: value[1]} :
        typeof value === 'object' ? value :
                                    {value};
    const update = Object.entries(channels).map(([name, value]) => [name, encode(value)]);
    return {type, from: {data}, encode: {update: Object.fromEntries(update)}};
}

/**
 * The powers of 10 around the values above 0.
 * @param {number[]} values
 */
function decadesOf(values) {
    const powers = values.filter(value => value > 0).map(Math.log10);
    const first = Math.floor(powers.reduce((a, b) => Math.min(a, b), powers[0] || 0));
    const last = Math.ceil(powers.reduce((a, b) => Math.max(a, b), first + 1));
    return Array.from({length: last - first + 1}, (_, step) => Number('1e' + (first + step)));
}

/**
 * A scale that holds the values, and its axis.
 * @param {'x'|'y'} name
 * @param {Scale} wish
 * @param {number[]} values
 */
function numbers(name, wish, values) {
    const type = wish.type || 'linear';
    const ticks = wish.ticks || {
        linear: undefined,
        log: decadesOf(values),
        symlog: [0, ...decadesOf([1, ...values])],
    }[type];
    const ends = [Math.min, Math.max].map(pick => values.reduce((a, b) => pick(a, b), 0));
    const text = {signal: `format(datum.value, '${wish.format || '~s'}')`};
    return {
        scale: {
            name,
            type,
            domain: wish.domain || (ticks ? [ticks[0], ticks[ticks.length - 1]] : ends),
            range: name === 'x' ? 'width' : 'height',
            nice: !wish.domain && !ticks,
            clamp: true,
            zero: false,
        },
        axis: {
            scale: name,
            orient: name === 'x' ? 'bottom' : 'left',
            title: wish.title,
            grid: true,
            tickCount: ticks ? undefined : 5,
            values: ticks,
            encode: {labels: {update: {text}}},
        },
    };
}

/**
 * A band for each of the data `labels`, which need not differ.
 * @param {'x'|'y'} name
 * @param {string[]} labels
 */
function bands(name, labels) {
    const text = {signal: 'data("labels")[datum.value].label'};
    return {
        data: {name: 'labels', values: labels.map(label => ({label}))},
        scale: {
            name,
            type: 'band',
            domain: labels.map((label, index) => index),
            range: name === 'x' ? 'width' : 'height',
        },
        axis: {
            scale: name,
            orient: name === 'x' ? 'bottom' : 'left',
            ticks: false,
            labelPadding: 6,
            labelLimit: window.innerWidth < 600 ? 130 : 240,
            encode: {labels: {update: {text}}},
        },
    };
}

/** @param {(string|undefined)[]} names */
function outcomeScale(names) {
    const domain = Object.keys(OUTCOME_COLOURS).filter(name => names.includes(name));
    const range = domain.map(name => OUTCOME_COLOURS[name]);
    return {name: 'outcome', type: 'ordinal', domain, range};
}

const OUTCOME_LEGEND = {
    fill: 'outcome',
    symbolType: 'square',
    symbolStrokeWidth: 0
};

/**
 * A row for each figure: a dot, on a line for its interval.
 * @param {Dot[]} dots
 * @param {Scale} scale
 * @returns {Plot|null}
 */
function intervalPlot(dots, scale) {
    const isLog = scale.type === 'log';
    const rows =
        dots.map(({figure, outcome}, index) => ({
                     index,
                     value: figure.value,
                     low: figure.low === null ? figure.value : figure.low,
                     high: figure.high === null ? figure.at_most || figure.value : figure.high,
                     colour: outcome ? OUTCOME_COLOURS[outcome] : SERIES_COLOURS[0],
                 }));
    if (!rows.some(row => !isLog || row.high > 0)) {
        return null;
    }
    const x = numbers('x', scale, rows.flatMap(row => [row.low, row.value, row.high]));
    const y = bands('y', dots.map(dot => dot.label));
    const middle = {scale: 'y', field: 'index', band: 0.5};
    return {
        height: ROW_HEIGHT * rows.length,
        data: [
            y.data,
            {name: 'lines', values: rows},
            {name: 'dots', values: rows.filter(row => !isLog || row.value > 0)},
        ],
        scales: [x.scale, y.scale],
        axes: [x.axis, y.axis],
        marks: [
            mark('rule', 'lines', {x: ['x', 'low'], x2: ['x', 'high'], y: middle, stroke: INK}),
            mark('symbol', 'dots', {
                x: ['x', 'value'],
                y: middle,
                size: 90,
                fill: {field: 'colour'},
                stroke: INK,
                strokeWidth: 1,
            }),
        ],
    };
}

/**
 * A bar for each row of a view: its share of the failures, stacked by outcome, with the interval.
 * @param {Row[]} rows
 * @param {'x'|'y'} along the axis of the shares
 * @returns {Plot|null}
 */
function sharePlot(rows, along) {
    const pieces = rows.flatMap((row, index) => {
        let to = 0;
        return Object.entries(row.outcomes || {}).map(([outcome, part]) => {
            const from = to;
            to += part * row.share_of_failures.value;
            return {index, outcome, from, to};
        });
    });
    if (pieces.length === 0) {
        return null;
    }
    const intervals = rows.map((row, index) => ({index, ...row.share_of_failures}))
                          .filter(figure => typeof figure.high === 'number');
    const across = along === 'x' ? 'y' : 'x';
    const names = bands(across, rows.map(row => row.name));
    const at = (/** @type {number} */ band) => ({scale: across, field: 'index', band});
    const scale = {title: 'share of failures', format: '~%'};
    const shares = numbers(
        along, scale, [...pieces.map(piece => piece.to), ...intervals.map(figure => figure.high)]);
    const line = {[along]: [along, 'low'], [along + '2']: [along, 'high'], [across]: at(0.5)};
    return {
        height: along === 'x' ? ROW_HEIGHT * rows.length : 200,
        data: [names.data, {name: 'pieces', values: pieces}, {name: 'lines', values: intervals}],
        scales: [
            shares.scale,
            names.scale,
            outcomeScale(pieces.map(piece => piece.outcome)),
        ],
        axes: [shares.axis, names.axis],
        legends: [OUTCOME_LEGEND],
        marks: [
            mark('rect', 'pieces', {
                [along]: [along, 'from'],
                [along + '2']: [along, 'to'],
                [across]: at(0.1),
                [across + '2']: at(0.9),
                fill: ['outcome', 'outcome'],
            }),
            mark(
                'rule', 'lines',
                {...line, stroke: '#fff', strokeWidth: along === 'x' ? 3 : 0, opacity: 0.7}),
            mark('rule', 'lines', {...line, stroke: INK}),
        ],
    };
}

/**
 * A line for each of the first series, told apart by colour and dashes, in a band for its interval.
 * @param {Point[]} points
 * @param {Scale} x
 * @param {Scale} y
 * @param {string} interpolate
 * @returns {Plot|null}
 */
function linePlot(points, x, y, interpolate) {
    const domain = [...new Set(points.map(point => point.series))].slice(0, SERIES_COLOURS.length);
    if (domain.length === 0) {
        return null;
    }
    const shown = points.filter(point => domain.includes(point.series));
    const across = numbers('x', x, shown.map(point => point.x));
    const up = numbers('y', y, []);
    const common = {x: ['x', 'x'], interpolate};
    const colour = ['colour', 'series'];
    const defined = {signal: 'isNumber(datum.high)'};
    const band = {y: ['y', 'low'], y2: ['y', 'high'], fill: colour, opacity: 0.15, defined};
    const line = {y: ['y', 'y'], stroke: colour, strokeDash: ['dash', 'series'], strokeWidth: 2};
    return {
        height: 220,
        data: [{name: 'points', values: shown}],
        scales: [
            across.scale,
            up.scale,
            {name: 'colour', type: 'ordinal', domain, range: SERIES_COLOURS},
            {name: 'dash', type: 'ordinal', domain, range: SERIES_DASHES},
        ],
        axes: [across.axis, up.axis],
        legends: [{stroke: 'colour', strokeDash: 'dash', symbolType: 'stroke', symbolSize: 500}],
        marks: [{
            type: 'group',
            from: {facet: {name: 'series', data: 'points', groupby: 'series'}},
            marks: [
                mark('area', 'series', {...common, ...band}),
                mark('line', 'series', {...common, ...line}),
            ],
        }],
    };
}

/**
 * The squares of a fault map.
 * @param {Row[]} rows
 * @param {Scale} time
 * @returns {Plot}
 */
function mapPlot(rows, time) {
    const names = bands('y', [...new Map(rows.map(row => [row.band, row.site])).values()]);
    const x = numbers('x', time, rows.map(row => row.to));
    const count = names.data.values.length;
    const squares = rows.map(row => ({
                                 ...row,
                                 strength: row.failures ? 0.35 + 0.65 * row.failures / row.runs : 1,
                                 tip: `${row.site}: ${row.failures} of ${row.runs} runs failed`,
                             }));
    return {
        height: count * (count > 24 ? 11 : ROW_HEIGHT),
        data: [names.data, {name: 'squares', values: squares}],
        scales: [
            {...x.scale, nice: false},
            names.scale,
            outcomeScale(rows.map(row => row.outcome)),
        ],
        axes: [{...x.axis, grid: false}, {...names.axis, labelOverlap: false, labelFontSize: 10}],
        legends: [OUTCOME_LEGEND],
        marks: [mark('rect', 'squares', {
            x: ['x', 'from'],
            x2: ['x', 'to'],
            y: ['y', 'band'],
            height: {scale: 'y', band: 1},
            fill: ['outcome', 'outcome'],
            opacity: {field: 'strength'},
            tooltip: {field: 'tip'},
            aria: false,
        })],
    };
}
