// The table of runs. It unpacks them when it comes into sight, and shows a page at a time.

const PAGE_LENGTH = 20;
const RUN_HEADINGS =
    ['run', 'target', 'outcome', 'replay', 'cause', 'held by', 'first read in', 'line', 'faults'];

/**
 * @param {HTMLElement} element with lines that are compressed, and in Base64
 * @returns {Promise<string[]>}
 */
async function unpackLines(element) {
    const letters = atob(element.textContent || '');
    const bytes = new Uint8Array(letters.length);
    for (let index = 0; index < bytes.length; ++index) {
        bytes[index] = letters.charCodeAt(index);
    }
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
    return (await new Response(stream).text()).split('\n').slice(0, -1);
}

class RunList {
    /**
     * @param {string[]} contexts the cells that many runs share
     * @param {string[]} lines a run, its context and its faults
     */
    constructor(contexts, lines) {
        this.contexts = contexts.map(context => context.split('\t'));
        this.lines = lines;
        this.contextOf = new Uint32Array(lines.length);
        lines.forEach((line, index) => {
            const start = line.indexOf('\t') + 1;
            this.contextOf[index] = Number(line.slice(start, line.indexOf('\t', start)));
        });
    }

    /** @param {number} column of the contexts */
    valuesOf(column) {
        return [...new Set(this.contexts.map(context => context[column]))];
    }

    /**
     * The indexes of the runs whose first cells are as `wanted`, and that have each of the words
     * in a cell or as their number.
     * @param {(string|undefined)[]} wanted
     * @param {string[]} words
     */
    filter(wanted, words) {
        const lacking = this.contexts.map(
            context => wanted.every((cell, column) => !cell || cell === context[column]) ?
                words.filter(word => !context.some(cell => cell.includes(word))) :
                null);
        const found = [];
        for (let index = 0; index < this.lines.length; ++index) {
            const rest = lacking[this.contextOf[index]];
            if (rest && rest.every(word => RunList.holds(this.lines[index], word))) {
                found.push(index);
            }
        }
        return found;
    }

    /**
     * @param {string} line
     * @param {string} word
     */
    static holds(line, word) {
        const endOfNumber = line.indexOf('\t');
        return (endOfNumber === word.length && line.startsWith(word)) ||
            line.includes(word, line.indexOf('\t', endOfNumber + 1));
    }

    /** @param {number} index */
    cellsOf(index) {
        const [run, , faults] = this.lines[index].split('\t');
        return [run, ...this.contexts[this.contextOf[index]], faults];
    }
}

/**
 * @param {RunList} list
 * @param {string} replay the command, without the run
 */
function makeRunTable(list, replay) {
    const body = make('tbody', {});
    const status = make('output', {});
    const search = make('input', {type: 'search', placeholder: 'site, name or run'});
    /** @type {(string|undefined)[]} */
    const wanted = [];
    /** @type {number[]} */
    let found = [];
    let first = 0;

    const show = (/** @type {number} */ start) => {
        first = start;
        const end = Math.min(first + PAGE_LENGTH, found.length);
        body.replaceChildren(...found.slice(first, end).map(index => {
            /** @type {(Node|string)[]} */
            const cells = list.cellsOf(index);
            cells.splice(
                RUN_HEADINGS.indexOf('replay'), 0, make('code', {}, `${replay} ${cells[0]}`));
            return make('tr', {}, ...cells.map(cell => make('td', {}, cell)));
        }));
        const [from, to, all] = [first + 1, end, found.length].map(n => n.toLocaleString('en'));
        status.value = found.length > 0 ? `${from} to ${to} of ${all}` : 'no such run';
        earlier.disabled = first === 0;
        later.disabled = end === found.length;
    };
    const earlier = make('button', {onclick: () => show(first - PAGE_LENGTH)}, 'Previous');
    const later = make('button', {onclick: () => show(first + PAGE_LENGTH)}, 'Next');
    const refilter = () => {
        found = list.filter(wanted, search.value.split(' ').filter(word => word));
        show(0);
    };
    const choices = ['target', 'outcome'].map((label, column) => {
        const values = list.valuesOf(column);
        return makeChoice(label, ['any', ...values], index => {
            wanted[column] = values[index - 1];
            refilter();
        });
    });
    search.addEventListener('input', refilter);
    refilter();

    const headings = make('tr', {}, ...RUN_HEADINGS.map(heading => make('th', {}, heading)));
    return [
        make('div', {className: 'controls'}, ...choices, make('label', {}, 'with ', search)),
        make('div', {className: 'scroll'}, make('table', {}, make('thead', {}, headings), body)),
        make('div', {className: 'controls'}, earlier, later, status),
    ];
}

/** @param {HTMLElement} section */
function enlivenRuns(section) {
    whenNear(section, async () => {
        const [contexts, ...pieces] =
            await Promise.all(findAll(section, 'script').map(unpackLines));
        const list = new RunList(contexts, /** @type {string[]} */ ([]).concat(...pieces));
        section.children[0].after(...makeRunTable(list, section.dataset.replay || ''));
    });
}
