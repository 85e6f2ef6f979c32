const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
    { ignores: ['**/target/'] },
    js.configs.recommended,
    {
        languageOptions: { ecmaVersion: 2022 },
        rules: {
            'curly': 'error',
            'eqeqeq': 'error',
            'no-eval': 'error',
            'no-implied-eval': 'error',
            'no-var': 'error',
            'prefer-const': 'error',
            // Names come from outside, and stay text.
            'no-restricted-properties': ['error',
                ...['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'html'].map((property) => ({ property }))],
        },
    },
    { files: ['**/*.js'], languageOptions: { globals: globals.browser } },
    // ONOS's classic GUI loads plain scripts, and brings AngularJS.
    { files: ['overlay/**/*.js'], languageOptions: { sourceType: 'script', globals: { angular: 'readonly' } } },
];
