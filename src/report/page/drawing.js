// Runs Vega: draws a plot into the page, or saves it.

Object.assign(
    vegaModules['vega-dataflow'].transforms, vegaModules['vega-transforms'],
    vegaModules['vega-view-transforms'], vegaModules['vega-encode']);

const SAVED_WIDTH = 640;

const LOOK = {
    background: '#fff',
    axis: {
        labelFontSize: 12,
        titleFontSize: 12,
        titleFontWeight: 'normal',
        titlePadding: 8,
        gridColor: {signal: 'datum.value === 0 ? "#888" : "#e8e8e8"'},
        labelOverlap: true,
        labelSeparation: 6,
    },
    legend: {labelFontSize: 12, orient: 'bottom', symbolStrokeWidth: 2},
    title: {anchor: 'start', frame: 'bounds', fontSize: 13},
};

/**
 * The interpreter spares Vega the `eval` that the page's policy forbids.
 * @param {Plot} plot
 * @param {number} width
 * @param {object} options
 */
function makeView(plot, width, options) {
    const sized = {
        ...plot,
        width,
        padding: 4,
        autosize: {type: 'fit-x', contains: 'padding'},
        legends: (plot.legends || []).map((/** @type {object} */ legend) => ({
                                              ...legend,
                                              columns: width < 500 ? 2 : 6,
                                          })),
    };
    return new vegaModules['vega-view'].View(
        vegaModules['vega-parser'].parse(sized, LOOK, {ast: true}),
        {...options, expr: vegaModules['vega-interpreter'].expressionInterpreter});
}

/**
 * @param {string} name
 * @param {() => Promise<string>} makeSvg
 */
function makeSaveButton(name, makeSvg) {
    const onclick = async () => {
        const href = URL.createObjectURL(new Blob([await makeSvg()], {type: 'image/svg+xml'}));
        make('a', {href, download: name + '.svg'}).click();
    };
    return make('button', {className: 'save', onclick}, 'Save as SVG');
}

/** A chart that is drawn when it comes into sight, and again when its width changes. */
class Chart {
    /**
     * @param {string} name of its file
     * @param {() => Plot|null} makePlot
     * @param {() => string[]} makeTitle for the file: a title and a subtitle
     */
    constructor(name, makePlot, makeTitle) {
        this.makePlot = makePlot;
        this.canvas = make('div', {className: 'chart'});
        this.width = 0;
        /** @type {any} */
        this.view = null;
        this.element = make('figure', {}, this.canvas, makeSaveButton(name, () => {
                                const [text, subtitle] = makeTitle();
                                const plot = {...makePlot(), title: {text, subtitle}};
                                return makeView(plot, SAVED_WIDTH, {renderer: 'none'}).toSVG();
                            }));
        const observer = new ResizeObserver(() => requestAnimationFrame(() => {
                                                if (this.element.clientWidth !== this.width) {
                                                    this.draw();
                                                }
                                            }));
        whenNear(this.element, () => observer.observe(this.element));
    }

    draw() {
        this.width = this.element.clientWidth;
        if (this.view) {
            this.view.finalize();
        }
        const plot = this.width > 0 ? this.makePlot() : null;
        this.element.classList.toggle('empty', this.width > 0 && plot === null);
        this.view = plot && makeView(plot, this.width, {renderer: 'svg', container: this.canvas});
        if (this.view) {
            this.view.runAsync();
        }
    }
}
