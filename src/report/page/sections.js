// Gives a section its chart, and a long table the choice of one group and of all its rows.

const FOLDED_ROWS = 8;  // as in the style sheet

/**
 * Splits rows where their first cell changes.
 * @param {Row[]} rows
 */
function groupsOf(rows) {
    /** @type {{name: string, rows: Row[]}[]} */
    const groups = [];
    for (const row of rows) {
        const name = Object.values(row)[0];
        if (groups.length === 0 || groups[groups.length - 1].name !== name) {
            groups.push({name, rows: []});
        }
        groups[groups.length - 1].rows.push(row);
    }
    return groups;
}

/**
 * @param {HTMLElement} section
 * @param {string} selector of the rows, or groups, of which only the first are shown
 * @returns {() => void} to call when those have changed
 */
function addFolding(section, selector) {
    const button = make('button', {});
    const update = () => {
        const count = findAll(section, selector).length;
        button.hidden = count <= FOLDED_ROWS;
        button.textContent = section.classList.contains('folded') ? 'Show more' : 'Show fewer';
    };
    button.addEventListener('click', () => {
        section.classList.toggle('folded');
        update();
    });
    section.classList.add('folded');
    findAll(section, '.scroll').forEach(table => table.after(button));
    update();
    return update;
}

/**
 * @param {HTMLElement} section
 * @param {Tables} tables
 * @param {Campaign} campaign
 * @param {string} caption what a saved chart must say of the campaign
 */
function enlivenSection(section, tables, campaign, caption) {
    const key = section.dataset.key || '';
    const isLong = section.classList.contains('long');
    const header = section.children[0];
    const title = header.textContent || '';
    const names = isLong ? groupsOf(tables[key].rows).map(group => group.name) : [];
    let chosen = 0;

    const rowsOf = (/** @type {string} */ table) => {
        const rows = table in tables ? tables[table].rows : [];
        return isLong ? groupsOf(rows)[chosen].rows : rows;
    };
    const makePlot = () => CHARTS[key]({rows: rowsOf(key), rowsOf, campaign});
    const makeTitle = () => [isLong ? `${title}: ${names[chosen]}` : title, caption];
    const chart = key in CHARTS ? new Chart(key, makePlot, makeTitle) : null;
    if (chart) {
        header.after(chart.element);
    }
    if (!isLong) {
        return;
    }
    const showGroup = () => findAll(section, 'tbody').forEach((body, index) => {
        body.hidden = index !== chosen;
    });
    showGroup();
    const refold = key === 'source' ? () => {} : addFolding(section, 'tbody:not([hidden]) tr');
    header.append(makeChoice(Object.keys(tables[key].rows[0])[0], names, index => {
        chosen = index;
        showGroup();
        refold();
        if (chart) {
            chart.draw();
        }
    }));
}
