import { seeded } from '../support/ordeal.js';

/** Commands, each with the program or pattern that is to be damaged. None has a loop, so none may hang. */
const SEEDS = {
  'awk -F,': String.raw`function f(a) { a[1]++ } /^a|b$/,/3/ { gsub(/[a-z]+/, "<&>"); f(z); printf "%5s %.2f\n", $1, z[1] }`,
  'sed -n': String.raw`2,/k/{s/\(a\),\([0-9]\{1,2\}\)/\2\U\1/gp;y/ac/cd/};$a x`,
  'grep -E --': String.raw`^(a|b){1,2}[^[:space:]]\w*$`,
  'grep -oP --': String.raw`(?<=a)\K,\d+(?:x|\b)`,
  'tr -d --': String.raw`[:alpha:]a-c\012`,
  'sort -t, -k': '2.1,2nr',
  'cut -d, -f': '1,2-3',
  'date -d': 'Jan 5 2024 10:30 pm 3 days ago',
  'printf --': String.raw`%5.2f|%-*s|%#x|%b\n`,
  'find t -name': '[!a-c]*.[[:alpha:]]',
  'bc <<<': 'scale=2; x=3; sqrt(x)/(1-.5)%2 > 1',
  'bash -c': 'a=(1 2); x=1; echo $((x<<1|${a[0]})) ${a[$((x-1))]}; ((x>>=1))',
};
const PIECES = [...Array.from('\\[](){}/*+?^$|;,.-"\'%=!:# 019aé'), '-1', '[:x:]', '{2,1}', '__proto__', 'constructor'];

/** A script that runs `count` damaged commands, and prints only what they complain of. */
export function mutations(seed, count) {
  const random = seeded(seed);
  const commands = Array.from({ length: count }, (_, at) => {
    const [command, text] = Object.entries(SEEDS)[at % Object.keys(SEEDS).length];
    const characters = text.split('');
    for (let left = 1 + random(3); left--;)
      characters.splice(random(characters.length), random(3), ...(random(3) ? [PIECES[random(PIECES.length)]] : []));
    return `< t ${command} '${characters.join('').replaceAll("'", `'\\''`)}' 2>&1 > /dev/null`;
  });
  return `printf 'k,v\\na,1\\nb,3\\n' > t\n${commands.join('\n')}\necho end`;
}
