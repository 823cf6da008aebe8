const MASK = '[redacted]';

const SECRET_NAME = String.raw`(?:pass(?:word|wd|phrase)|(?<![a-z])pass|pwd|secret|token|credentials?|(?:api|access|account|private|secret|signing|encryption|license)[_-]?key(?:[_-]?id)?|signature|(?<![a-z])(?:sig|auth))`;
/** After `token: ` an error message goes on as often as a value follows. */
const NOT_A_VALUE = String.raw`(?!\[redacted]|(?<=: )(?:unexpected|failed|unable|invalid|cannot|error|missing|not?) )`;
const VALUE = String.raw`${NOT_A_VALUE}(?:\\"[^"\n]*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s&]+)`;

/** In order. Each keeps its first group, which tells the reader what was there. Repeats are bounded or anchored. */
const CREDENTIALS: RegExp[] = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[^]*?(?:-----END [A-Z ]{0,50}-----|$)/g,
  /(:\/\/[^\s:/@]{0,256}:)(?!\d{1,5}\/)\S{1,512}(?=@)/g,
  /(:\/\/)[^\s:/@]{16,512}(?=@)/g,
  /((?<![^\s"'=])[\w.-]{1,64}:)[^\s@]{1,256}(?=@(?:tcp|unix)\()/g,
  /(\b(?:authorization|cookie)\\?["']?\s{0,4}[:=]\s{0,4})[^\n]+/gi,
  /(\b(?:Bearer|Basic) )(?=[a-z]{0,64}[A-Z\d])[\w.~+/=-]{8,}/g,
  new RegExp(String.raw`(${SECRET_NAME}\\?["']?[ \t]{0,4}(?:=>|[:=])[ \t]{0,4})${VALUE}`, 'gi'),
  new RegExp(String.raw`((?:(?:SECRET|PASSWORD|TOKEN)[A-Z\d_]{1,32}|_KEY)=)${VALUE}`, 'g'),
  new RegExp(String.raw`((?<![\w-])--[a-z-]{0,32}${SECRET_NAME} )(?!-)${VALUE}`, 'gi'),
  /(\b(?:password|identified by) )(?:"[^"\n]*"|'[^'\n]*')/gi,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /()\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /()\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|sk-|npm_|AIza|hvs\.)[\w-]{16,}/g,
  /(hooks\.slack\.com\/services\/)[\w/]+/g,
];

/** Masks what looks like a credential. It goes by shape, so it cannot know a secret that stands alone. */
export function redact(text: string): string {
  return CREDENTIALS.reduce((result, pattern) => result.replace(pattern, `$1${MASK}`), text);
}
