import type { Language } from './languages';

const BY_LANGUAGE: Partial<Record<Language, string>> = {
  en: `able across actually afternoon against ago agree ahead air almost alone along already alright always amazing another
    answer anybody anyone anything anyway arm around arrive ask awesome away back bad bed begin behind believe beside best better
    between big bit blink blush body bow breath breathe bring brow busy bye call calm care careful carry catch chair chance
    change check cheek chest chin chuckle clear close coat coffee cold come comfortable continue cool corner course cross cup
    dark day decide deep definitely different dinner door drink drop ear early easy eat edge else end enjoy enough even
    evening ever every everybody everyone everything exactly excited eye eyebrow face fair fall far fast feel feet few fill finally
    find fine finger finish fire first floor fold follow food forward front frown full fun gaze gently get give glad glance
    glass go gonna good goodnight grab great grin ground guess haha hair half hand hang happen happy hard head hear heart
    hello help hey hi hmm hold home honestly hope hot hour hug huh hum hungry hurry idea important inside instead
    interesting keep kind kiss knee know last late lately later laugh lay lean least leave leg less let life lift light like
    lip listen little long look lot love lovely low lower make many matter maybe mean meet mind minute moment morning mouth
    move mug murmur mutter near neck need never new next nice night nobody nod nose nothing notice ok okay old one open outside
    pause people perfect perhaps pick place plan please point pour press pretty probably pull push put quick quickly quiet
    quietly quite rain raise rather reach ready real really recall relax remember remind reply rest right roll room rub run same say seat second
    see seem set settle shake share shift shoulder show shrug shut side sigh silence silent since sip sit sleep slightly
    slow slowly small smile smirk soft softly somebody someone something sometimes soon sorry sound speak special stand stare start
    stay step still stop stretch strong stuff suppose sure sweet table take talk tap tea tell thank thing think though throat
    tight tilt time tired today together tomorrow tonight totally touch toward towards true try turn two under understand
    until use usual voice wait wake walk wall wanna want warm watch water wave way weather well whatever whisper whole
    window wink wipe wish without wonder wonderful word work worry wow wrap wrong yawn yeah yep`,
  de: `abend alles arm atmen auge augen bitte bleiben blick danke denken essen etwas fenster feuer fragen gehe gehen geht
    gerne gesicht gut hallo hand heute hier hören immer jetzt kaffee kommen komm kopf lachen langsam leise lächeln lächle
    machen morgen müde nacht nehmen nichts nicken ruhig sagen schauen schlafen schulter schön sehen sehr setzen seufzen
    sitzen stehen stimme stuhl tag tasse tee tisch trinken tür vielleicht warten weiter wetter wirklich zeit zimmer öffnen`,
  fr: `aller alors asseoir attendre aujourd'hui bien boire bonjour café chaise demain dire dormir doucement faire fenêtre
    feu jour main maintenant manger matin merci nuit oui ouvre porte prendre regarde rire soir soupire sourire souris table
    temps thé tout très tête va venir visage voir voix yeux épaules`,
  es: `abro ahora asiento beber bien bueno cabeza café cara comer decir despacio dormir día esperar estás fuego gracias
    hacer hola hombros hoy ir mano mañana mesa miro noche ojos puerta reír siento silla sonrío suspiro sí tiempo todo té
    vamos ventana ver voz`,
  ru: `беру вечер взгляд вздыхаю время глаза говорить голова голос давай дальше дверь дела делать день ждать завтра идти
    киваю комната конечно кофе ладно лицо медленно может немного ничего ночь огонь окно открываю очень плечами погода
    пожалуйста пожимаю пойдем привет просто рука сажусь сегодня сейчас смеюсь смотрю спасибо спать стол стул тихо улыбаюсь
    улыбка утро хорошо хочешь чай чашка`,
};

const UNSPACED = `点头 點頭 摇头 微笑 笑 看 看着 坐 坐下 走 站 起来 喝 吃 茶 杯 手 头 眼睛 脸 门 窗 窗外 桌 房间 声音 轻轻 慢慢 叹 继续 今天
  明天 晚上 早上 天气 不错 谢谢 你好 知道 觉得 想 一下 一起 真 等 做 睡 休息 頷く 笑う 微笑む 見る 座る 歩く 行く 来る 飲む 食べる お茶
  顔 目 声 窓 部屋 今日 明日 今 夜 朝 天気 元気 少し 思う 言う 待つ 続ける 大丈夫 そうだ`;

/**
 * The words of gestures, small talk and any room. In a short chat each may be rare, yet "I nod and open the window"
 * reaches back to nothing. They count for less in a search.
 */
export const everydayWords = (languages: readonly Language[]): string =>
  [UNSPACED, ...languages.map((language) => BY_LANGUAGE[language] ?? '')].join(' ');
