// Checks the syntax, properties and values of the style sheets that are named, with CSSTree.

const csstree = require('css-tree');
const fs = require('fs');

for (const path of process.argv.slice(2)) {
    const complain = (line, error) => {
        console.error(`${path}:${line}: ${error.message}`);
        process.exitCode = 1;
    };
    const tree = csstree.parse(fs.readFileSync(path, 'utf8'), {
        positions : true,
        onParseError : error => complain(error.line, error),
    });
    for (const node of csstree.findAll(tree, each => each.type === 'Declaration')) {
        // A value with a variable in it is known only in the browser.
        const isKnown = !csstree.generate(node.value).includes('var(');
        const error = isKnown ? csstree.lexer.matchDeclaration(node).error
                              : csstree.lexer.checkPropertyName(node.property);
        if (error) {
            complain(node.loc.start.line, error);
        }
    }
}
