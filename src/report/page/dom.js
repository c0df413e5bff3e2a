// Small tools for the document. Users' text only ever becomes a text node.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node|string)[]} children
 */
function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
function findAll(parent, selector) {
    return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * @param {string} label
 * @param {string[]} options
 * @param {(index: number) => void} choose
 */
function makeChoice(label, options, choose) {
    const select = make('select', {}, ...options.map(option => make('option', {}, option)));
    select.addEventListener('change', () => choose(select.selectedIndex));
    return make('label', {}, label + ' ', select);
}

/**
 * Reads a JSON element, and spells out the characters that a picture cannot hold.
 * @param {string} id
 */
function readJson(id) {
    const spell = (/** @type {string} */ letter) =>
        '\\x' + letter.charCodeAt(0).toString(16).padStart(2, '0');
    return JSON.parse(
        findAll(document, '#' + id)[0].textContent || '',
        (key, value) =>
            typeof value === 'string' ? value.replace(/[\p{Cc}\ufffe\uffff]/gu, spell) : value);
}

/**
 * Calls `act` once, when the element comes near the window.
 * @param {Element} element
 * @param {() => void} act
 */
function whenNear(element, act) {
    const observer = new IntersectionObserver(entries => {
        if (entries.some(entry => entry.isIntersecting)) {
            observer.disconnect();
            act();
        }
    }, {rootMargin: '400px'});
    observer.observe(element);
}
