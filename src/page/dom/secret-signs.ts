// The words and numbers by which a field is known to be secret. Words are in small letters, with no accents.

/** Too short, or too much like a part of another word, to count unless they stand alone. */
const WORDS = String.raw`pwd|pin(?! ?code)|t?otp|cvv|cvc|cvn|csc|iban|senha|sifre(n|niz)?|haslo|heslo|parola|mdp
  |(one time|security|verification|recovery|backup|sms) codes?|(recovery|seed) phrase
  |(api|secret|private|access) ?(key|token)|(client|api|signing) ?secret
  |(credit|debit|payment) ?card|card ?(number|num|no|holder|expiry|exp|expiration|code|verification)
  |cc ?(number|num|no|exp|name)|name on (the )?card|exp(iry|iration)? ?(date|month|year)|expiry|mm (yy|jj|aa){1,2}`;

const STEMS = [
  // Passwords
  `pass ?(word|wd|code|phrase)|passwort|kennwort|geheimzahl|mot de passe|code secret|contrasena|clave de acceso
  |palavra passe|wachtwoord|losenord|passord|adgangskode|salasana|jelszo|kata sandi|mat khau|пароль|κωδικος προσβασης
  |パスワード|暗証番号|密码|密碼|口令|비밀 ?번호|كلمة (ال)?(مرور|سر)|סיסמ|पासवर्ड|รหัสผ่าน`,
  // Security and one-time codes
  `sicherheitscode|pruf(nummer|ziffer)|(bestatigungs|einmal|beveiligings|verificatie)code|cryptogramme
  |(code|codigo|codice) (de|di) (securite|verification|seguridad|verificacion|seguranca|verificacao|sicurezza|verifica)
  |sakerhetskod|sikkerh(ed|et)skode|kod (bezpieczenstwa|weryfikacyjny)|(guvenlik|dogrulama) kodu
  |код (безопасности|подтверждения|безпеки|підтвердження)|(セキュリティー?|確認|認証) ?コード|安全[码碼]|验证码|驗證碼
  |(보안|인증) ?(코드|번호)|رمز (الأمان|التحقق)`,
  // Cards
  `kreditkart|karten(nummer|inhaber)|kaart(nummer|houder)|kortnummer|kortin numero|numer karty|cislo karty|kart numarasi
  |(numero|n|no|titulaire|titular|titolare|nome?|nombre) (de|do|da|di|della|en|no|sur|sulla) (la )?(carte|tarjeta|cartao|carta)\\b
  |carte (bancaire|de credit)|(tarjeta|cartao|carta) d[ei] (credito|debito)|nomor kartu|номер карт(ы|ки)
  |カード(番号|名義)|信用卡|卡[号號]|持卡人|카드 ?번호|رقم البطاقة|מספר (ה)?כרטיס|कार्ड (नंबर|संख्या)`,
  // Their dates
  `ablaufdatum|date d expiration|fecha de (caducidad|expiracion)|data de validade|data di scadenza|vervaldatum|有効期限`,
];

const SECRET = new RegExp(`\\b(${WORDS})\\b|^(card|pass)$|${STEMS.join('|')}`.replace(/\n */g, ''), 'u');

/** Whether a name or a label speaks of a password, a key, a one-time code or a card. */
export function namesSecret(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4')
    .toLowerCase()
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize()
    .replace(/[łı]/g, (letter) => (letter === 'ł' ? 'l' : 'i'))
    .replace(/[^\p{L}\p{M}]+/gu, ' ');
  return SECRET.test(words.trim());
}

/** 13 to 19 digits that start as a payment card's do and pass the Luhn check. */
export function isCardNumber(value: string): boolean {
  const digits = value.length < 40 ? value.normalize('NFKC').replace(/[\s-]/g, '') : '';
  if (!/^[2-6]\d{12,18}$/.test(digits)) return false;
  const doubled = Array.from(digits, (digit, at) => Number(digit) * ((digits.length - at) % 2 ? 1 : 2));
  return doubled.reduce((sum, each) => sum + (each > 9 ? each - 9 : each), 0) % 10 === 0;
}

/** How many fields after a card's number may be its date and its code. */
const CARD_FIELDS = 4;

/** In any language: the boxes that a card's number is split over, and a date or a code that comes soon after one. */
export function cardParts(fields: HTMLInputElement[]): Set<Element> {
  const parts = new Set<Element>();
  for (const [at, field] of fields.entries()) {
    const boxes = field.maxLength === 4 ? fields.slice(at, at + 4).filter(({ maxLength }) => maxLength > 0) : [field];
    const whole = [boxes, boxes.slice(0, 3)].find((some) => isCardNumber(some.map(({ value }) => value).join('')));
    if (!whole) continue;
    const after = fields.slice(at + whole.length, at + whole.length + CARD_FIELDS);
    const short = after.filter(({ value, localName }) =>
      (localName === 'select' ? /^\d{1,4}$/ : /^(\d{3,4}|\d\d? ?\/ ?\d{2,4})$/).test(value),
    );
    for (const part of [...whole, ...short]) parts.add(part);
  }
  return parts;
}
