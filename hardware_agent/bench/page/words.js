// The page's French. The English text is the key, and {} stands for a value.
const FRENCH = {
  "Accession number": "Numéro d’examen",
  Assay: "Examen",
  Autofocus: "Mise au point auto",
  Backlog: "En attente d’envoi",
  Calibrate: "Étalonner",
  "Calibrated. Put the slide back.": "Étalonnage terminé. Remettez la lame.",
  Calibrating: "Étalonnage",
  "Capture field": "Capturer le champ",
  Capturing: "Capture",
  Close: "Fermer",
  "Days until the spool fills": "Jours avant que le tampon soit plein",
  "Earlier slides": "Lames précédentes",
  "Fields to scan": "Champs à balayer",
  "Fields: {}": "Champs : {}",
  "Finish slide": "Terminer la lame",
  Focus: "Netteté",
  Focusing: "Mise au point",
  Infected: "Infectés",
  Insufficient: "Insuffisant",
  "Lay a diffuser, such as a piece of tracing paper, flat on the empty slide.":
    "Posez un diffuseur, par exemple du papier calque, à plat sur la lame vide.",
  "Light off": "Éteindre",
  "Light on": "Allumer",
  "Linked to the server": "Relié au serveur",
  "Live preview": "Aperçu en direct",
  Measure: "Mesurer",
  Moving: "Déplacement",
  "Needs review": "À relire",
  Negative: "Négatif",
  "None yet": "Aucune pour l’instant",
  "Nothing to send": "Rien à envoyer",
  "Offline: slides are kept and sent later": "Hors ligne : les lames seront envoyées plus tard",
  "Patient code (optional)": "Code patient (facultatif)",
  High: "Élevé",
  Low: "Bas",
  Positive: "Positif",
  "Put a clean, empty slide on the stage. If there is a lamp, switch it on.":
    "Posez une lame propre et vide sur la platine. S’il y a une lampe, allumez-la.",
  "Room left": "Place restante",
  "Take references": "Prendre les références",
  "The references are taken. Put the slide back.":
    "Les références sont prises. Remettez la lame.",
  "Take the slide off, and lay the opal diffuser on the stage.":
    "Retirez la lame et posez le diffuseur opale sur la platine.",
  "Put a clean, empty slide on the stage, with no diffuser.":
    "Posez une lame propre et vide sur la platine, sans diffuseur.",
  Spectral: "Multispectral",
  Scan: "Balayer",
  Simulated: "Simulé",
  Slide: "Lame",
  "Start slide": "Commencer la lame",
  Stop: "Arrêter",
  "Switch off any lamp, and cover the microscope so that no room light gets in.":
    "Éteignez toute lampe et couvrez le microscope pour qu’aucune lumière n’y entre.",
  "The agent is not running. Start it with: hemolux-agent run":
    "L’agent est arrêté. Lancez-le avec : hemolux-agent run",
  Thick: "Goutte épaisse",
  Thin: "Frottis mince",
  "This microscope has no model yet. It gets one when it first reaches the server.":
    "Ce microscope n’a pas encore de modèle. Il en recevra un dès qu’il joindra le serveur.",
  Uninfected: "Non infectés",
  "Unreviewed counts by {}": "Comptages non relus, par {}",
  Waiting: "En attente",
  "White cell": "Leucocyte",
  "{} being analysed": "{} en cours d’analyse",
  "{} has control": "{} a la main",
  "{} not counted": "{} hors comptage",
  "{} still to send": "{} à envoyer",
};

const language = navigator.language.startsWith("fr") ? "fr" : "en";

export function t(text, value = "") {
  return ((language === "fr" && FRENCH[text]) || text).replace("{}", () => value);
}

export function formatNumber(number, options) {
  return number.toLocaleString(language, options);
}

export function translatePage() {
  document.documentElement.lang = language;
  for (const it of document.querySelectorAll("[data-words]")) {
    it.textContent = t(it.textContent.trim().replace(/\s+/g, " "));
  }
}
