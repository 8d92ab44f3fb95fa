/** The one release of Pyodide that deeptab runs. A test holds all this to the `pyodide` package. */
export const PYODIDE_VERSION = '314.0.8';
/** The Python within that release of Pyodide. */
export const PYTHON_VERSION = '3.14.2';
/** Where Pyodide comes from unless the site hosts it. It ends in a slash. */
export const PYODIDE_CDN = `https://cdn.jsdelivr.net/pyodide/v${PYODIDE_VERSION}/full/`;

/** The platform tags of the compiled wheels that it can load. */
export const PLATFORMS = ['pyemscripten_2026_0_wasm32', 'pyodide_2026_0_wasm32', 'emscripten_5_0_3_wasm32'];

/** The interpreter's files, with their SHA-256. */
export const CORE = {
  'pyodide.mjs': '1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70',
  'pyodide.asm.mjs': '22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972',
  'pyodide.asm.wasm': 'e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329',
  'python_stdlib.zip': '2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28',
};
/** The size of those files together, against which a download's progress is told. */
export const CORE_BYTES = 13_411_459;

/** The list of the packages in its distribution. */
export const LOCK = {
  file: 'pyodide-lock.json',
  sha256: '5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010',
};
