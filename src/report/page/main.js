// Starts the page: the sections, the choice of a campaign, and the contents.

/**
 * Shows one campaign, and lists what is then on the page.
 * @param {HTMLElement[]} articles
 * @param {number} chosen
 * @param {HTMLElement} contents
 */
function showCampaign(articles, chosen, contents) {
    articles.forEach((article, index) => {
        article.hidden = index !== chosen;
    });
    const headings = findAll(document, 'article:not([hidden]) h3');
    contents.replaceChildren(...headings.map(heading => {
        const onclick = () => heading.scrollIntoView();
        return make('li', {}, make('button', {onclick}, heading.textContent || ''));
    }));
}

function start() {
    /** @type {Report} */
    const report = readJson('report');

    const [picture] = findAll(document, '[data-key=overview] figure');
    const svg = new XMLSerializer().serializeToString(findAll(picture, 'svg')[0]);
    picture.append(makeSaveButton('outcome_bars', async () => svg));

    const articles = findAll(document, '.campaign');
    const captions = articles.map(article => article.dataset.caption || '');
    for (const section of findAll(document, '#comparison section')) {
        enlivenSection(section, report.comparison || {}, report.campaigns[0], captions.join(' / '));
    }
    report.campaigns.forEach((campaign, index) => {
        for (const section of findAll(articles[index], 'section')) {
            enlivenSection(section, campaign.tables, campaign, captions[index]);
        }
        findAll(articles[index], '[data-key=runs]').forEach(enlivenRuns);
    });

    const contents = make('ul', {});
    findAll(document, 'nav')[0].append(contents);
    showCampaign(articles, 0, contents);
    if (articles.length > 1) {
        const labels = articles.map(article => article.children[0].textContent || '');
        const choose = (/** @type {number} */ index) => showCampaign(articles, index, contents);
        articles[0].before(
            make('div', {className: 'controls'}, makeChoice('Show the campaign', labels, choose)));
    }
}

start();
