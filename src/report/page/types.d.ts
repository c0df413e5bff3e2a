// The JSON report, as far as the scripts read it, and what the build puts before them.

declare const vegaModules: Record<string, any>;

declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
    constructor(format: string);
}

interface Figure {
    value: number;
    low: number|null;
    high: number|null;
    at_most?: number;
}

type Row = Record<string, any>;
type Tables = Record<string, {rows: Row[]}>;

interface Target {
    name: string;
    outcomes: Record<string, {runs: number, rate: Figure|null}>;
    failing_bit_cycles: Figure|null;
}

interface Campaign {
    clock: string;
    observe: string;
    targets: Target[];
    tables: Tables;
}

interface Report {
    campaigns: Campaign[];
    comparison?: Tables;
}

/** A Vega specification. */
type Plot = Record<string, any>;

/** What a section's chart is drawn from. */
interface Material {
    /** Of the chosen group, or of the whole table. */
    rows: Row[];
    /** The same of another table. */
    rowsOf(key: string): Row[];
    campaign: Campaign;
}

interface Dot {
    label: string;
    figure: Figure;
    outcome?: string;
}

interface Point {
    series: string;
    x: number;
    y: number;
    low?: number|null;
    high?: number|null;
}

interface Scale {
    title: string;
    type?: 'linear'|'log'|'symlog';
    /** As d3-format takes it. */
    format?: string;
    domain?: number[];
    /** In place of the usual ones. */
    ticks?: number[];
}
